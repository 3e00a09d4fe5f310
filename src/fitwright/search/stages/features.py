"""Made features: each kind is given to a good trial, and kept if that then validates better."""

from collections.abc import Sequence

from fitwright.features.steps.registry import STEPS
from fitwright.model.decisions import Decision
from fitwright.search.search import LEAST_ALLOWANCE, Search
from fitwright.search.trial import Trial

SETTING = "features.candidates"
# Trees gain nothing from these, as they split a column anywhere.
FOR_LINES = ("transforms", "bins", "flags")
# This stage takes at most this share of the time that is left.
TIME_SHARE = 0.5


def try_features(search: Search) -> None:
    made = (t.candidate for t in search.trials if t.fits and t.candidate.origin == "features")
    tried = {step for candidate in made for step in candidate.steps}
    kinds = [kind for kind in search.plan.features if kind not in tried]
    if not kinds:
        return
    search.stage, depth = "Trying features", search.standing.depth
    before, bases = search.standing, {kind: _base(search, kind) for kind in kinds}
    with search.clock.keeping(1 - TIME_SHARE):
        singles = {kind: _child(search, bases[kind], [kind]) for kind in kinds}
        search.runner.advance([trial for trial in singles.values() if trial], depth, 0.0)
        gains = {kind: _gain(search, bases[kind], singles[kind]) for kind in kinds}
        kept = [kind for kind in kinds if (gains[kind] or 0) > 0]
        joint = []
        for base in dict.fromkeys(bases[kind] for kind in kept):
            own = [kind for kind in kept if bases[kind] is base]
            if len(own) > 1 and (trial := _child(search, base, own)):
                joint.append(trial)
        search.runner.advance(joint, depth, 0.0)
    winners = [trial for kind in kept if (trial := singles[kind])]
    if winners:
        search.blend([*before.weights, *winners, *joint], depth)
    for kind in kinds:
        search.note(kind, _decision(kind, bases[kind], singles[kind], gains[kind]))


def _base(search: Search, kind: str) -> Trial:
    """The best trial of the sort that can gain."""

    def is_unsuited(trial: Trial) -> tuple[bool, bool]:
        is_scaled = any(STEPS[step].is_scaling for step in trial.candidate.steps)
        return kind in trial.candidate.steps, is_scaled != (kind in FOR_LINES)

    depth = search.standing.depth
    return min(search.standing.weights, key=lambda t: (is_unsuited(t), t.validated(depth).loss))


def _child(search: Search, base: Trial, kinds: Sequence[str]) -> Trial | None:
    if not search.trials_left():
        return None
    label = "with " + " and ".join(kind.replace("_", " ") for kind in kinds)
    allowance = 2 * LEAST_ALLOWANCE + 1.5 * base.fold_seconds()
    return search.add(base.settled.with_steps(*kinds).child("features", label), allowance)


def _gain(search: Search, base: Trial, trial: Trial | None) -> float | None:
    """The share of the loss that is saved."""
    depth = search.standing.depth
    if trial is None or not search.ready([trial], depth):
        return None
    return 1 - trial.validated(depth).loss / max(base.validated(depth).loss, 1e-30)


def _decision(kind: str, base: Trial, trial: Trial | None, gain: float | None) -> Decision:
    if gain is None:
        why = "The trials ran out" if trial is None else trial.failure or "The time ran out"
        return Decision(
            what=f"Did not try the features {kind!r}", why=why, setting=SETTING, is_warning=True
        )
    what = (
        f"Offered the features {kind!r} to the blend"
        if gain > 0
        else f"Dropped the features {kind!r}"
    )
    why = (
        f"They {'lower' if gain > 0 else 'raise'} the validation loss of {base.name!r} by "
        f"{abs(gain):.1%}"
    )
    return Decision(what=what, why=why, setting=SETTING)
