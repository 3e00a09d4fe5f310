"""Sections about a cleaned table and about samples."""

from fitwright.analysis.clean import Cleaned
from fitwright.analysis.sampling.sample import LEVEL, Samples
from fitwright.errors import counted
from fitwright.report.section import Grid, Section
from fitwright.report.training import decisions_grid


def cleaning_sections(cleaned: Cleaned) -> list[Section]:
    rows, columns = cleaned.table.shape
    note = (
        f"From {counted(cleaned.rows_before, 'row')} and "
        f"{counted(cleaned.columns_before, 'column')} "
        f"to {rows:,} and {columns:,}, by {counted(len(cleaned.changes), 'change')}."
    )
    sections = [
        Section("Changes", note, decisions_grid(cleaned.changes) if cleaned.changes else None)
    ]
    if cleaned.suggestions:
        sections.append(
            Section(
                "Suggestions", "These were left as they are.", decisions_grid(cleaned.suggestions)
            )
        )
    return sections


def sampling_sections(result: Samples) -> list[Section]:
    samples, suggested = result.samples, result.suggested
    header = ["method", "rows", "margin", "mean p", "accepted", "how"]
    rows = [
        [
            s.method,
            f"{s.rows:,}",
            f"{s.margin_of_error:.1%}",
            f"{s.mean_p_value:.3f}",
            "yes" if s.is_accepted else "no",
            s.note,
        ]
        for s in samples
    ]
    note = (
        f"From {counted(result.population, 'row')}. Suggested: {suggested.method}, by its "
        f"mean p. A sample is accepted when over half its columns have p of at least {LEVEL}."
    )
    methods = [sample.method for sample in samples]
    tests = [
        [found[0].column, found[0].test, *(f"{test.p_value:.3f}" for test in found)]
        for found in zip(*(sample.tests for sample in samples), strict=True)
    ]
    sections = [
        Section(
            "Samples", note, Grid(header, rows, header[1:4], [methods.index(suggested.method)])
        ),
        Section(
            "Columns",
            "Each column's p-value against the whole table.",
            Grid(["column", "test", *methods], tests, methods),
        ),
    ]
    if result.decisions:
        sections.append(
            Section("Decisions", "The automatic choices.", decisions_grid(result.decisions))
        )
    return sections
