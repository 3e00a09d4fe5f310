"""Sections as HTML: a whole page that needs no network, or a fragment for a notebook."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import jinja2

from fitwright.report.section import Section


def page(title: str, sections: Sequence[Section]) -> str:
    script = _plotly() if any(section.charts for section in sections) else ""
    return (
        _templates().get_template("page.html").render(title=title, sections=sections, plotly=script)
    )


def fragment(sections: Sequence[Section]) -> str:
    """Charts are left out, as their script would add megabytes to each cell."""
    shown = [replace(s, charts=()) for s in sections if s.grid or not s.charts]
    return _templates().get_template("sections.html").render(sections=shown)


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("fitwright.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def _plotly() -> str:
    script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(script)).read_text(encoding="utf-8")
