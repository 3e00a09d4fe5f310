"""Sections about a table."""

from collections.abc import Sequence
from typing import Any

from fitwright.analysis.profile import Profile, TargetProfile
from fitwright.errors import counted
from fitwright.measures.summaries import Bar, Summary
from fitwright.report.section import Card, Grid, Section, chart_text, number
from fitwright.report.training import decisions_grid

STRONGEST = 10
BLOCKS = " ▁▂▃▄▅▆▇█"
_MEASURES = (
    "Spearman's correlation for two numbers or dates, Cramér's V for two categories, and the "
    "correlation ratio for one of each."
)


def profile_sections(profile: Profile) -> list[Section]:
    cells = profile.rows * len(profile.columns)
    missing = sum(column.missing for column in profile.columns) / max(1, cells)
    note = (
        f"{counted(profile.rows, 'row')} and {counted(len(profile.columns), 'column')}, with "
        f"{missing:.1%} of cells missing and {counted(profile.duplicate_rows, 'duplicate row')}."
    )
    others = [decision for decision in profile.decisions if not decision.is_warning]
    names = [column.name for column in profile.columns]
    sections = [
        Section("Overview", note, decisions_grid(profile.warnings) if profile.warnings else None),
        *(_target(profile.target) if profile.target else ()),
        _columns(profile.columns),
        _associations(profile),
        Section("Notes", "How the table was read.", decisions_grid(others), is_detail=True),
        Section(
            "First rows", "As they were read.", Grid(names, profile.first_rows), is_detail=True
        ),
    ]
    return [sections[0], *(s for s in sections[1:] if s.grid and s.grid.rows)]


def _columns(columns: Sequence[Summary]) -> Section:
    header = ["column", "kind", "missing", "distinct", "relevance", "values"]
    rows = [
        [
            c.name,
            c.kind,
            _share(c.missing, c.rows) if c.missing else "",
            f"{c.distinct:,}",
            str(c.relevance),
            _glance(c),
        ]
        for c in columns
    ]
    note = (
        "Relevance is 100, less for gaps, for a dominant value, and for values that seldom repeat."
    )
    return Section(
        "Columns", note, Grid(header, rows, header[2:5]), cards=[_card(c) for c in columns]
    )


def _card(column: Summary) -> Card:
    facts = {
        "relevance": str(column.relevance),
        "missing": f"{column.missing:,}"
        + f" ({_share(column.missing, column.rows)})" * bool(column.missing),
        "distinct": f"{column.distinct:,}",
        **({"infinite": f"{column.infinite:,}"} if column.infinite else {}),
        **{name: _text(value) for name, value in column.statistics.items()},
    }
    order = {"relevance": column.relevance, "missing": column.missing, "distinct": column.distinct}
    bars = [(bar.label, bar.rows) for bar in column.bars]
    return Card(column.name, column.kind, facts, order, bars, column.is_histogram)


def _glance(column: Summary) -> str:
    if column.is_histogram:
        low, high = (_text(column.statistics[end]) for end in ("min", "max"))
        return f"{low} {_spark(column.bars)} {high}"
    return ", ".join(f"{bar.label[:18]} {_share(bar.rows, column.rows)}" for bar in column.bars[:2])


def _spark(bars: Sequence[Bar]) -> str:
    step = -(-len(bars) // 11)
    counts = [sum(bar.rows for bar in bars[at : at + step]) for at in range(0, len(bars), step)]
    return "".join(BLOCKS[-(-8 * count // max(counts))] for count in counts)


def _target(target: TargetProfile) -> list[Section]:
    total = sum(bar.rows for bar in target.classes)
    classes = [[bar.label, f"{bar.rows:,}", _share(bar.rows, total)] for bar in target.classes]
    relations = [
        [r.column, f"{r.share:.1%}", "yes" if r.is_significant else "no"] for r in target.relations
    ]
    note = f"The share of the variance of {target.name!r} that each column predicts alone."
    return [
        Section(
            "Classes",
            f"Of {target.name!r}.",
            Grid(["class", "rows", "share"], classes, ["rows", "share"]),
        ),
        Section(
            "Relation to the target",
            note,
            Grid(["column", "predicts", "beyond chance"], relations, ["predicts"]),
        ),
    ]


def _associations(profile: Profile) -> Section:
    strongest = [
        [p.first, p.second, f"{p.value:.2f}", p.measure] for p in profile.associations[:STRONGEST]
    ]
    rows, columns = profile.associated_rows, len(profile.associated)
    note = f"{_MEASURES} From {counted(rows, 'row')} of {counted(columns, 'column')}."
    grid = Grid(["column", "with", "value", "measure"], strongest, ["value"])
    return Section("Associations", note, grid, [_heat_map(profile)])


def _heat_map(profile: Profile) -> dict[str, Any]:
    names = profile.associated
    values = {frozenset((pair.first, pair.second)): pair.value for pair in profile.associations}
    labels = [chart_text(name) for name in names]
    axis = {"type": "category", "automargin": True, "dtick": 1, "showgrid": False}
    trace = {
        "type": "heatmap",
        "x": labels,
        "y": labels,
        "z": [[values.get(frozenset((row, column))) for column in names] for row in names],
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, "#c0392b"], [0.5, "#f7f7f7"], [1, "#1c62b5"]],
        "hoverongaps": False,
        "hovertemplate": "%{y} and %{x}: %{z:.2f}<extra></extra>",
    }
    layout = {"xaxis": axis, "yaxis": {**axis, "autorange": "reversed"}, "margin": {"t": 24}}
    return {"data": [trace], "layout": layout, "height": max(26, 10 + 1.1 * len(names))}


def _share(count: int, total: int) -> str:
    return "<0.1%" if 0 < 1000 * count < total else f"{count / max(1, total):.1%}"


def _text(value: Any) -> str:
    if isinstance(value, float) and not (value.is_integer() and abs(value) < 1e12):
        return f"{value:.4g}" if abs(value) < 1000 else number(value)
    return value if isinstance(value, str) else f"{int(value):,}"
