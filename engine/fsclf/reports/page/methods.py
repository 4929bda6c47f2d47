"""The methods paragraph: what was done, in the words and with the citations that a paper needs."""

from fsclf.model.model import Model
from fsclf.reports.page.citations import REFERENCES, STEPS
from fsclf.reports.page.section import Section
from fsclf.tables.roles import NO_BATCHES, YES
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.run import count_distinct
from fsclf.version import __version__


def section(model: Model | None, entry: Entry) -> Section:
    paragraphs = [*([] if model is None else [_training(model)]), _evaluation(model, entry)]
    whole = " ".join(paragraphs)
    references = [reference for citation, reference in sorted(REFERENCES.items()) if citation in whole]
    return Section("Methods", paragraphs, items=references)


def _training(model: Model) -> str:
    origin, roles = model.origin, model.roles
    recipe = "+".join(filter(None, [origin.get("selected_before"), model.recipe]))
    sentences = [
        f"A classifier of {roles.target} was trained on {origin['rows']:,} rows "
        f"with fsclf {origin['versions']['fsclf']} (recipe {recipe}, seed {origin['seed']})."
    ]
    if roles.follow_up:
        sentences.append(
            f"A row was positive if its event came while {roles.follow_up} was at most {roles.within}. Rows lost "
            "earlier were left out, and the others were weighted by the inverse chance of still being followed "
            "(Kaplan and Meier 1958)."
        )
    if roles.counts == YES:
        sentences.append("Counts were taken as log2 counts per million of each sample, with a floor.")
    if roles.batch not in (None, NO_BATCHES):
        sentences.append(f"Features were standardised within each {roles.named_batch or 'table'}, without the labels.")
    names = [step.partition(":")[0].strip().lower() for step in recipe.split("+")]
    sentences += [STEPS[name] for name in names if name in STEPS]
    sentences.append(f"The final model uses {len(model.columns.names):,} features.")
    return " ".join(sentences)


def _evaluation(model: Model | None, entry: Entry) -> str:
    run = entry.run
    if run.is_cross_validated:
        repeats = f", repeated {run.repeats} times" if run.repeats > 1 else ""
        sentences = [
            f"Performance was estimated on {run.rows:,} rows by cross-validation in {count_distinct(run.fold)} folds"
            f"{repeats}. Ranking metrics are means over the folds, and curves pool them."
        ]
    else:
        sentences = [f"Performance was measured on {run.rows:,} labelled rows."]
    if entry.is_one_batch:
        sentences.append(
            "The scored rows were taken as one cohort, in which each feature was standardised to the training rows' "
            "mean and spread, without the labels."
        )
    if run.batch is not None:
        if model is not None and not model.unit_free and not run.is_cross_validated:
            sentences.append("The scored rows were standardised within their batches, without the labels.")
        sentences.append("Rows were ranked within their batches.")
    if run.weights.min() < run.weights.max():
        sentences.append("Rows were weighted.")
    sentences.append(
        "Intervals are at 95%, and come from each row's influence on the metric, which for the ROC AUC is the method "
        "of DeLong and others 1988."
    )
    if run.group is not None:
        sentences.append("The rows of a group were taken together (Obuchowski 1997; Bell and McCaffrey 2002).")
    if run.is_cross_validated:
        sentences.append("Variances were doubled to allow for the refitting in each fold.")
    if run.follow_up is not None:
        sentences.append(
            "Risks were compared with the times to the event by the concordance index (Harrell and others 1982), and "
            "the predicted classes by their survival curves (Kaplan and Meier 1958) and the log-rank test "
            "(Mantel 1966)."
        )
    sentences.append(f"Families of tests were adjusted (Holm 1979). The evaluation used fsclf {__version__}.")
    return " ".join(sentences)
