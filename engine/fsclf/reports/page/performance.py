"""The sections on how well a model ranks and decides, alone and against its challengers."""

from fsclf.reports import plots, summaries
from fsclf.reports.evaluation import Evaluation
from fsclf.reports.page.section import Check, Picture, Section
from fsclf.reports.summaries import LEVEL, Summary, span
from fsclf.validation.curves import in_panels
from fsclf.validation.results import Result

PICTURES = {
    "ROC": plots.roc,
    "Precision and recall": plots.precision_recall,
    "Calibration": plots.calibration,
    "KS": plots.ks,
}


def champion(evaluation: Evaluation, results: list[Result]) -> Result:
    """The contender that the page is about: the model's recipe, or else the first given. Without a model, the best."""
    if evaluation.model is None:
        return results[0]
    recipes = [entry.recipe for entry in evaluation.entries if entry.dataset == results[0]["dataset"]]
    recipe = evaluation.model.recipe if evaluation.model.recipe in recipes else recipes[0]
    return next(result for result in results if result["recipe"] == recipe)


def sections(evaluation: Evaluation, results: list[Result], champion: Result, with_pictures: bool) -> list[Section]:
    performance = Section("Performance", [f"{summaries.heading(champion)}."], tables=_details(champion))
    performance.checks = _discrimination(champion)
    challengers = [result for result in results if result is not champion]
    if with_pictures:
        panels = in_panels([evaluation.entry_of(result) for result in (champion, *challengers)])
        performance.pictures = [
            Picture.of(title, draw, curves) for curves in panels for title, draw in PICTURES.items()
        ]
    found = [performance]
    if challengers:
        found.append(_challengers(evaluation, results, champion))
    if "survival" in champion:
        pictures = [Picture.of("Kaplan-Meier", plots.survival, champion)]
        text = "Every row with a follow-up counts here, including those that were lost before the horizon."
        found.append(Section("Time to the event", [text], tables=summaries.survival(evaluation, [champion])))
        found[-1].pictures = pictures
    return found


def _details(result: Result) -> list[Summary]:
    metrics = summaries.metrics(result)._replace(title=summaries.titled("Metrics", result["recipe"]))
    return [metrics, summaries.confusion(result), *summaries.by_period(result)]


def _discrimination(result: Result) -> list[Check]:
    auc, interval = result["roc_auc"], result["intervals"]["roc_auc"]
    if auc is None:
        return []
    evidence = (
        f"ROC AUC {auc:.3f} ({span(interval) or 'no interval'}), Gini {result['gini']:.3f}, KS {result['ks']:.3f}"
    )
    return [Check("Ranks better than chance", None if interval is None else interval[0] > 0.5, evidence)]


def _challengers(evaluation: Evaluation, results: list[Result], champion: Result) -> Section:
    text = f"The champion is {champion['recipe']}. All contenders scored the same rows, and are tested in pairs."
    tables = [summaries.ranking(results, evaluation.metric), *summaries.against_best(evaluation, results[0])]
    folded = {str(result["recipe"]): _details(result) for result in results if result is not champion}
    tests = summaries.tests_of(evaluation, "paired", champion["dataset"])
    own = [test for test in tests if champion["recipe"] in test["recipes"]]
    if not own:
        return Section("Challengers", [f"The champion is {champion['recipe']}."], tables=tables, folded=folded)
    closest = own[0]  # the pairs come in order of rank, so this one has the best challenger
    leader, other = closest["recipes"]
    evidence = f"the lead of {leader} over {other} in {evaluation.metric}, {closest['difference']:+.3f}, "
    beaten = any(test["recipes"][1] == champion["recipe"] and (test["p_holm"] or 0) < LEVEL for test in own)
    passed = None if closest["p_holm"] is None else not beaten
    check = Check("No challenger is clearly better", passed, evidence + summaries.verdict(closest))
    return Section("Challengers", [text], tables=tables, folded=folded, checks=[check])
