"""The report as one HTML page that asks for nothing outside itself."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from search.study.comparison import HEADINGS, Comparison
from search.study.survey import Survey
from search.study.topics import commonest

_TEMPLATE = Path(__file__).with_name("page.html")
_TOP_PHRASES, _TOP_FOODS = 20, 50


def render(survey: Survey, comparison: Comparison | None, figures: Mapping[str, bytes]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["number"] = "{:,}".format
    foods = survey.foods
    return environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        survey=survey,
        comparison=comparison,
        headings=HEADINGS,
        figures={name: b64encode(svg).decode() for name, svg in figures.items()},
        phrases=[commonest(counts, _TOP_PHRASES) for counts in survey.phrases],
        foods=list(zip(foods.names, foods.totals.tolist(), strict=True))[:_TOP_FOODS],
        categories=commonest(survey.categories, len(survey.categories)),
    )
