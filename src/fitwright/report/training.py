"""Sections about a training run."""

from collections.abc import Mapping, Sequence

from fitwright.measures.metrics import METRICS
from fitwright.model.decisions import Decision
from fitwright.report.section import Grid, Section, number
from fitwright.search.leaderboard import Entry

Scores = Mapping[str, float | None]
_OTHER_SCORES = {"coverage": "closer to the level", "cost": "lower"}


def scores_section(note: str, sources: Mapping[str, Scores], higher_is_better: bool) -> Section:
    """`higher_is_better` is said of the first metric, which may be the user's own."""
    sources = {title: scores for title, scores in sources.items() if scores}
    if not sources:
        return Section(
            "Scores", f"{note} It has no scores: it was fitted with no validation or test."
        )
    rows = [
        [
            name,
            *(number(scores.get(name)) for scores in sources.values()),
            _direction(name, higher_is_better),
        ]
        for name in next(iter(sources.values()))
    ]
    return Section("Scores", note, Grid(["metric", *sources, "better"], rows, list(sources), [0]))


def leaderboard_section(entries: Sequence[Entry], metric: str, most: int | None = None) -> Section:
    """With `most`, members of the blend and failures are the last to be cut."""
    by_interest = sorted(entries, key=lambda entry: not (entry.weight or entry.reason))
    shown = [entry for entry in entries if entry in by_interest[:most]]
    numeric = [metric, "folds", "weight", "seconds"]
    rows = [
        [
            entry.name,
            number(entry.score),
            str(entry.folds or "-"),
            f"{entry.weight:.2f}" if entry.weight else "",
            f"{entry.seconds:.1f}",
            entry.status if entry.reason is None else f"{entry.status}: {entry.reason}",
        ]
        for entry in shown
    ]
    header = ["candidate", *numeric, "status"]
    if any(entry.ranged for entry in shown):
        header.append("settings")
        for row, entry in zip(rows, shown, strict=True):
            row.append(" ".join(f"{name}={entry.settings[name]}" for name in entry.ranged))
    note = "Scores on validation rows. Those from the same number of folds are comparable."
    if len(shown) < len(entries):
        note = f"{len(shown)} of {len(entries)} candidates."
    marked = [place for place, entry in enumerate(shown) if entry.weight]
    return Section("Leaderboard", note, Grid(header, rows, numeric, marked))


def decisions_section(decisions: Sequence[Decision]) -> Section:
    note = "Every automatic choice, and the setting that overrules it. Warnings come first."
    return Section("Decisions", note, decisions_grid(decisions))


def decisions_grid(decisions: Sequence[Decision]) -> Grid:
    ordered = sorted(decisions, key=lambda decision: not decision.is_warning)
    rows = [
        [d.column or "", d.what, d.why, "" if d.rows is None else f"{d.rows:,}", d.setting or ""]
        for d in ordered
    ]
    warnings = range(sum(decision.is_warning for decision in decisions))
    return Grid(["column", "what", "why", "rows", "setting"], rows, ["rows"], warnings)


def columns_section(kinds: Mapping[str, str]) -> Section:
    grid = Grid(["column", "kind"], [[name, kind] for name, kind in kinds.items()])
    return Section("Columns", "Rows to predict need these columns, in any order.", grid)


def _direction(metric: str, is_own_higher: bool) -> str:
    if metric in _OTHER_SCORES:
        return _OTHER_SCORES[metric]
    return (
        "higher"
        if (METRICS[metric].higher_is_better if metric in METRICS else is_own_higher)
        else "lower"
    )
