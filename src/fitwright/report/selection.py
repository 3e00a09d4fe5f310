"""Sections about a selection of columns."""

from fitwright.analysis.selection import Selection
from fitwright.report.section import Grid, Section, chart_text, number, xy_chart

MOST_ROWS = 300


def selection_sections(selection: Selection) -> list[Section]:
    shown = selection.verdicts[:MOST_ROWS]
    rows = [[v.column, "kept" if v.is_kept else "dropped", number(v.score), v.why] for v in shown]
    note = f"Kept {len(selection.kept):,} of {len(selection.verdicts):,} columns."
    note += f" The first {MOST_ROWS} are listed." * (len(shown) < len(selection.verdicts))
    marked = [place for place, verdict in enumerate(shown) if verdict.is_kept]
    grid = Grid(["column", "verdict", "score", "why"], rows, ["score"], marked)
    return [Section("Columns", note, grid), _curve(selection)]


def _curve(selection: Selection) -> Section:
    counts = [point.columns for point in selection.curve]
    line = {"x": counts, "y": [point.score for point in selection.curve], "mode": "lines+markers"}
    chart = xy_chart([line], "Columns", chart_text(selection.metric))
    chart["layout"]["xaxis"] |= {"type": "log", "tickvals": counts}
    header = ["columns", selection.metric]
    rows = [[f"{point.columns:,}", number(point.score)] for point in selection.curve]
    marked = [place for place, count in enumerate(counts) if count == len(selection.kept)]
    note = "Small boosted trees, cross-validated. Each fold ranked the columns on its own rows."
    return Section("Score by number of columns", note, Grid(header, rows, header, marked), [chart])
