"""Filling in the templates."""

import functools
from typing import Any

import jinja2
from markupsafe import Markup

from labkit.render import as_html, sentence
from labkit.report import Report
from logitlab.reports import markup


def render(template: str, **values: Any) -> bytes:
    # A notebook's JSON can hold half of a surrogate pair.
    return _environment().get_template(template).render(values).encode(errors="replace")


def _points(value: float) -> str:
    return f"{round(value, 2):g}"


def _breakable(name: str) -> Markup:
    """A long name may wrap after an underscore."""
    return Markup("_<wbr>").join(name.split("_"))


def _verdict(report: Report) -> Markup:
    return Markup(as_html(report, lambda latex: markup.mathematics(rf"\displaystyle {latex}")))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("logitlab.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(points=_points, verdict=_verdict, prose=markup.prose)
    environment.filters.update(breakable=_breakable, sentence=lambda text: Markup(sentence(text)))
    return environment
