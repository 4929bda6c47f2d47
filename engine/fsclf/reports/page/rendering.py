"""Putting the sections of the page in order."""

from importlib.resources import files

import jinja2

from fsclf.reports import summaries
from fsclf.reports.evaluation import Evaluation
from fsclf.reports.page import lending, methods, model, performance
from fsclf.reports.page.section import Section
from fsclf.version import __version__

MOST_DETAILED = 12  # data sets; further ones get their tables only


def render(evaluation: Evaluation) -> str:
    datasets, champions = summaries.datasets(evaluation), []
    sections = []
    for number, (name, results) in enumerate(datasets.items()):
        champion = performance.champion(evaluation, results)
        champions.append(entry := evaluation.entry_of(champion))
        own = performance.sections(evaluation, results, champion, with_pictures=number < MOST_DETAILED)
        if number < MOST_DETAILED:
            own += lending.sections(evaluation, entry)
        if len(datasets) > 1:
            for section in own:
                section.title += f": {name}"
                section.checks = [check._replace(name=f"{check.name}: {name}") for check in section.checks]
        sections += own
    if tests := summaries.further_tests(evaluation):
        sections.append(Section("Further tests", tables=tests))
    if evaluation.model is not None:
        sections = [model.identity(evaluation.model, champions), *sections, *model.sections(evaluation.model)]
        sections += _not_assessed(evaluation)
    sections.append(methods.section(evaluation.model, champions[0]))

    source = files(__package__).joinpath("page.html").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return template.render(
        subject=evaluation.model and evaluation.model.recipe,
        checks=[(number, check) for number, section in enumerate(sections, 1) for check in section.checks],
        sections=sections,
        version=__version__,
    )


def _not_assessed(evaluation: Evaluation) -> list[Section]:
    """What a validator would look for and not find, and how to add it."""
    gaps = []
    if len({entry.recipe for entry in evaluation.entries}) == 1:
        gaps.append("No challenger was given. To add one, name its predictions for the same rows as a second file.")
    if evaluation.entries[0].run.period is None:
        gaps.append("The rows have no periods, so nothing is shown over time. --time names their column.")
    if evaluation.fairness is None and evaluation.results[0]["positive"]:
        gaps.append("Fairness was not assessed. --fairness names the column of the groups to compare.")
    return [Section("Not assessed", items=gaps)] if gaps else []
