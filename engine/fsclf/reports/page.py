"""The validation report: one self-contained HTML page."""

from base64 import b64encode
from importlib.resources import files

import jinja2

from fsclf.reports import plots, summaries
from fsclf.reports.summaries import Summary
from fsclf.validation.curves import Scores, scores_to_draw
from fsclf.validation.evaluation import Evaluation
from fsclf.version import __version__

PICTURES = {
    "ROC": plots.roc,
    "Precision and recall": plots.precision_recall,
    "Calibration": plots.calibration,
    "KS": plots.ks,
}
MOST_PICTURED = 12  # data sets


def render(evaluation: Evaluation) -> str:
    sections = []
    for number, (name, results) in enumerate(summaries.datasets(evaluation).items()):
        entries = [entry for entry in evaluation.entries if entry.dataset == name]
        scores = scores_to_draw(entries) if number < MOST_PICTURED else []
        compared = [summaries.ranking(results, evaluation.metric), *summaries.against_best(evaluation, results)]
        sections.append(
            {
                "heading": summaries.heading(results[0]),
                "comparison": compared if len(results) > 1 else [],
                "pictures": {
                    t: b64encode(plots.as_svg(draw, scores)).decode() for t, draw in PICTURES.items() if scores
                },
                "contenders": [
                    (entry.recipe, [*summaries.details(result), *map(_bands, scores_to_draw([entry]))])
                    for result, entry in zip(results, entries)
                ],
            }
        )
    template = jinja2.Template(files(__package__).joinpath("page.html").read_text("utf-8"), autoescape=True)
    return template.render(sections=sections, tests=summaries.tests(evaluation), version=__version__)


def _bands(scores: Scores) -> Summary:
    bands = scores.bands()
    return Summary(f"Observed against expected: {scores.name}", list(bands[0]), [list(band.values()) for band in bands])
