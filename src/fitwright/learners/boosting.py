"""What the boosting libraries share: when to report, when to stop, and how fast to learn."""

import time
from collections.abc import Callable
from typing import Any

from fitwright.learners.contract import Referee, Settings
from fitwright.measures.arrays import Array

TIMED_ROUNDS = 6
# Rate times rounds: about how far boosting must go on a table with little noise.
NEEDED_DISTANCE = 30
HIGHEST_RATE = 0.2
UNHURRIED_RATE = 0.06
LEAST_ROUNDS = 20
MOST_ROUNDS = 5000


def report_rounds(last: int) -> list[int]:
    rounds, step = [], 1
    while step < last:
        rounds.append(step)
        step = max(step + 2, int(step * 1.15))
    return [*rounds, last]


def patience(rate: float, referee: Referee) -> int:
    """Rounds to go on past the best one. Few validation rows give a noisy curve."""
    is_noisy = referee.valid is not None and len(referee.valid.x) < 1000
    return int((6 if is_noisy else 3) / rate)


def paced(settings: Settings, seconds_a_round: float, referee: Referee) -> Settings:
    """Fewer rounds at a higher rate, where there is no time for the settings as given."""
    affordable = max(LEAST_ROUNDS, referee.seconds_to_aim() / max(seconds_a_round, 1e-9))
    if affordable >= settings["rounds"]:
        return settings
    rate = max(settings["rate"], round(min(HIGHEST_RATE, NEEDED_DISTANCE / affordable), 2))
    rate = settings["rate"] if "rate" in referee.pinned else rate
    return {**settings, "rounds": int(affordable), "rate": rate}


def longer(settings: Settings, best_round: int, factor: float) -> Settings | None:
    if settings["rate"] <= 1.5 * UNHURRIED_RATE and best_round < 0.9 * settings["rounds"]:
        return None
    rounds = min(MOST_ROUNDS, int(settings["rounds"] * factor))
    if rounds <= settings["rounds"]:
        return None
    return {"rate": min(settings["rate"], UNHURRIED_RATE), "rounds": rounds}


def seconds_a_round(update: Callable[[], int], referee: Referee) -> float:
    start, enough = time.perf_counter(), 0.02 * referee.seconds_to_aim()
    for done in range(1, TIMED_ROUNDS + 1):  # noqa: B007
        update()
        if time.perf_counter() - start > enough:
            break
    return (time.perf_counter() - start) / done


def boost(
    update: Callable[[], int],
    raw_from: Callable[[Array, int], Array],
    settings: Settings,
    referee: Referee,
) -> None:
    """`update` runs a round, and says how many are held. `raw_from` scores from a round on."""
    reports = set(report_rounds(settings["rounds"]))
    raw: Any = 0.0
    scored = 0
    for done in range(1, settings["rounds"] + 1):
        held = update()
        referee.rounds_done = done
        is_late = referee.is_out_of_time() or (
            done >= LEAST_ROUNDS and referee.seconds_to_aim() < 0
        )
        if referee.valid is not None and (is_late or done in reports):
            # A round in which no tree can split adds nothing to the model.
            if held > scored:
                raw, scored = raw + raw_from(referee.valid.x, scored), held
            referee.record(done, raw)
            if done > 1.2 * referee.best_round + patience(settings["rate"], referee):
                return
        if is_late:
            return
