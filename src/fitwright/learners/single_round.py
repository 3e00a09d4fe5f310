"""What learners share that are done in one go."""

from collections.abc import Callable

from fitwright.learners.contract import Predictor, Referee, Settings
from fitwright.model.protocol import State


def report(state: State, predictor: Callable[[State], Predictor], referee: Referee) -> None:
    referee.rounds_done = 1
    if referee.valid is not None:
        referee.record(1, predictor(state)(referee.valid.x))


def longer(settings: Settings, best_round: int, factor: float) -> Settings | None:
    return None


def at_round(state: State, rounds: int) -> State:
    return state
