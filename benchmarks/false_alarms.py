"""How often `evaluate`'s tests raise a false alarm, and how often its 95% intervals hold the truth.

    python benchmarks/false_alarms.py [DRAWS] [metrics] [others]

Two contenders learn from two sets of features that are equally good, so every difference between them is chance.
They are refitted in each of fsclf's own folds. The truth is what their models score on new groups and periods.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr

from fsclf.learning.folds import outer_folds
from fsclf.tables.dataset import Columns, Dataset
from fsclf.validation import survival
from fsclf.validation.inference.across import blocked_anova, friedman
from fsclf.validation.inference.paired import compare
from fsclf.validation.inference.uncertainty import Uncertainty
from fsclf.validation.lending.calibration import calibration
from fsclf.validation.lending.fairness import fairness
from fsclf.validation.metrics.scoring import estimates, point_scores
from fsclf.validation.permutation import against_chance, with_shuffled_labels
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.run import Run
from harness import show

CLASSES = ("good", "bad")
FEATURES = 10  # of each contender
POSITIVE_SHARE = 0.3
NEW_ROWS = 1_000
LEVEL = 0.05


@dataclass(frozen=True)
class Design:
    rows: int = 300
    repeats: int = 1
    periods: int = 0
    groups: int = 0
    positive_groups: int = 0  # if given, each group has one label
    drift: float = 0  # how much each group or period moves each class, in standard deviations of a feature
    weighted: bool = False

    def draw(self, signal: float, rng: np.random.Generator) -> Dataset:
        block = np.arange(self.rows) * (self.groups or self.periods or self.rows) // self.rows
        y = block < self.positive_groups if self.positive_groups else rng.random(self.rows) < POSITIVE_SHARE
        y = y.astype(int)
        X = rng.standard_normal((self.rows, 2 * FEATURES))
        X[:, [0, 1, FEATURES, FEATURES + 1]] += signal * y[:, None]
        if self.drift:
            X += self.drift * rng.standard_normal((block.max() + 1, 2, 2 * FEATURES))[block, y]
        weights = rng.gamma(2, size=self.rows) if self.weighted else None
        groups, periods = block if self.groups else None, block if self.periods else None
        return Dataset(X, y, Columns(()), CLASSES, groups, periods, weights=weights)

    def new_rows(self, signal: float, rows: int, rng: np.random.Generator) -> Dataset:
        """Rows that are each of a new group or period."""
        positives = round(rows * self.positive_groups / self.groups) if self.positive_groups else 0
        return Design(rows, positive_groups=positives, drift=self.drift).draw(signal, rng)


DESIGNS = {
    "independent rows": Design(),
    "60 rows": Design(rows=60),
    "5 repeats": Design(rows=150, repeats=5),
    "weights": Design(weighted=True),
    "8 periods": Design(rows=480, periods=8),
    "8 periods that drift": Design(rows=480, periods=8, drift=0.3),
    "3 groups": Design(groups=3, drift=0.5),
    "10 groups": Design(groups=10, drift=0.5),
    "100 groups": Design(groups=100, drift=0.5),
    "3 positive groups of 30": Design(groups=30, positive_groups=3, drift=0.7),
    "10 positive groups of 30": Design(groups=30, positive_groups=10, drift=0.7),
}

# A learner takes training rows, and gives the coefficients and the intercept of the log-odds at equal class shares.
Learner = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, float]]


def fixed(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """A model that was trained elsewhere, as behind `predict`."""
    return 1.0 * (np.arange(FEATURES) < 2), -1.0


def centroids(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    low, high = (X[y == label].sum(axis=0) / max(np.count_nonzero(y == label), 1) for label in (0, 1))
    return high - low, (low @ low - high @ high) / 2


def best_feature(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """An unstable learner: a few rows can change which feature it takes."""
    best = np.abs(centroids(X, y)[0]).argmax()
    return centroids(X * (np.arange(FEATURES) == best), y)


LEARNERS = {
    "a fixed model": (fixed, 1.0),
    "centroids": (centroids, 1.0),
    "centroids on noise": (centroids, 0.0),
    "the best feature": (best_feature, 0.5),
}


def as_run(data: Dataset, rows: np.ndarray, log_odds: np.ndarray, **counters: np.ndarray) -> Run:
    risk = expit(log_odds + np.log(POSITIVE_SHARE / (1 - POSITIVE_SHARE)))
    counters = {"repeat": np.zeros_like(rows), "fold": np.zeros_like(rows)} | counters
    blocks = {name: None if of is None else of[rows] for name, of in (("group", data.groups), ("period", data.periods))}
    outcomes = data.y[rows], (log_odds > 0).astype(int), np.column_stack([1 - risk, risk])
    return Run(CLASSES, *outcomes, data.row_weights[rows], rows, **counters, **blocks)


def predictions(
    data: Dataset, learner: Learner, repeats: int, rng: np.random.Generator
) -> Iterator[tuple[Run, tuple[np.ndarray, float]]]:
    """For each of the two contenders, its run and the model of one of its folds."""
    everything = np.arange(len(data.y))
    rounds = [[(everything, everything)] if learner is fixed else outer_folds(data, 5, 0, rng) for _ in range(repeats)]
    tasks = [(repeat, at, *fold) for repeat, folds in enumerate(rounds) for at, fold in enumerate(folds)]
    repeat, fold = np.repeat([task[:2] for task in tasks], [len(task[3]) for task in tasks], axis=0).T
    rows = np.concatenate([test for *_, test in tasks])
    for X in np.hsplit(data.X, 2):
        models = [learner(X[train], data.y[train]) for *_, train, _ in tasks]
        log_odds = [X[test] @ slopes + intercept for (*_, test), (slopes, intercept) in zip(tasks, models)]
        yield as_run(data, rows, np.concatenate(log_odds), repeat=repeat, fold=fold), models[rng.integers(len(models))]


def simulate(design: Design, learner: Learner, signal: float, draws: int) -> tuple[dict[str, float], dict[str, float]]:
    """For each metric, the share of false alarms, and the share of intervals that hold the truth."""
    rng = np.random.default_rng(0)
    alarms, intervals, new_scores = defaultdict(list), defaultdict(list), []
    population = design.new_rows(signal, 100 * NEW_ROWS, rng)
    for draw in range(draws):
        (first, (slopes, intercept)), (second, _) = predictions(design.draw(signal, rng), learner, design.repeats, rng)
        uncertainty, rival = Uncertainty(first), dict(estimates(second))
        for metric, estimate in estimates(first):
            if interval := uncertainty.interval(estimate):
                intervals[metric].append(interval)
            if metric in rival:
                comparison = compare(metric, estimate, rival[metric], first, uncertainty)
                if comparison.interval:  # the worse of the test and the interval of the difference
                    alarms[metric].append(comparison.p < LEVEL or np.prod(comparison.interval) > 0)
        if learner is not fixed or draw == 0:
            rows = np.arange(len(population.y)) if learner is fixed else rng.integers(len(population.y), size=NEW_ROWS)
            log_odds = population.X[rows, :FEATURES] @ slopes + intercept
            new_scores.append(point_scores(replace(as_run(population, rows, log_odds), row=np.arange(len(rows)))))
    truth = {metric: np.nanmean([scores[metric] for scores in new_scores]) for metric in intervals}
    coverage = {metric: covered(ends, truth[metric]) for metric, ends in intervals.items()}
    return {metric: float(np.mean(raised)) for metric, raised in alarms.items()}, coverage


def covered(intervals: list[list[float]], truth: float) -> float:
    low, high = np.transpose(intervals)
    return float(np.mean((low <= truth) & (truth <= high)))


def metrics(draws: int) -> None:
    def rows() -> Iterator[list[str]]:
        for name, design in DESIGNS.items():
            for learner_name, (learner, signal) in LEARNERS.items():
                alarms, coverage = simulate(design, learner, signal, draws)
                most, least = max(alarms, key=alarms.__getitem__), min(coverage, key=coverage.__getitem__)
                worst = [f"{alarms[most]:.1%} ({most})", f"{coverage[least]:.1%} ({least})"]
                yield [name, learner_name, *worst, f"{alarms['roc_auc']:.1%}", f"{coverage['roc_auc']:.1%}"]

    header = ["design", "learner", "most false alarms", "least coverage", "ROC AUC: false alarms", "coverage"]
    show("The paired test and the intervals, over all metrics", header, rows())


def other_outcomes(design: Design, rng: np.random.Generator) -> dict[str, list[bool]]:
    """Whether each of the other tests raises a false alarm, and each of the other intervals misses, on one draw."""
    noise = design.draw(0, rng)
    block = np.arange(design.rows) * (design.groups or design.rows) // design.rows

    def uniform() -> np.ndarray:
        """Uniform numbers, which are alike within a group."""
        return ndtr(0.3**0.5 * rng.standard_normal(design.rows)[block] + 0.7**0.5 * rng.standard_normal(design.rows))

    # Probabilities that are right, for two segments that are alike but for how many of them are approved.
    risk, rows = 0.6 * uniform(), np.arange(design.rows)
    truthful = replace(noise, y=(uniform() < risk).astype(int))
    run = as_run(truthful, rows, np.zeros(design.rows))
    run = replace(run, probabilities=np.column_stack([1 - risk, risk]), segment=rows % 2)
    run = replace(run, predicted=(risk > np.where(run.segment, 0.24, 0.48)).astype(int))
    entry = Entry("", None, run, tuple(map(str, range(design.periods))), ("a", "b"))
    tests, (_, second) = calibration(entry), fairness(entry, "segment")
    truths = {"approval_rate": 0.4, "approval_ratio": 0.5, "calibration_gap": 0, "observed_rate": 0.3}
    outcomes = {
        "calibration": [any(test["fails"] for test in tests if test["by"] == by) for by in ("all", "band", "period")],
        "fairness": [
            second[f"{name}_low"] is not None and not second[f"{name}_low"] <= truth <= second[f"{name}_high"]
            for name, truth in truths.items()
        ],
    }

    # Times that the features know nothing of. The learner is cross-validated on whether the event came early.
    time, lost = uniform(), 2 * rng.random(design.rows)
    (run, _), _ = predictions(replace(noise, y=(time < POSITIVE_SHARE).astype(int)), centroids, design.repeats, rng)
    run = replace(run, actual=(time < lost).astype(int)[run.row], follow_up=np.minimum(time, lost)[run.row])
    concordance = survival.concordance(run)
    interval = concordance and Uncertainty(run).interval(concordance)
    outcomes["concordance"] = [bool(interval) and not interval[0] <= 0.5 <= interval[1]]
    outcomes["log-rank"] = [survival.log_rank(run.only(run.repeat == 0))[1] < LEVEL]

    def balanced_accuracy(data: Dataset) -> float:
        run, _ = next(predictions(data, centroids, 1, rng))
        return float((np.diag(run.confusion) / np.maximum(run.confusion.sum(axis=1), 1e-9)).mean())

    run, _ = next(predictions(noise, centroids, 1, rng))
    by_chance = np.array([balanced_accuracy(with_shuffled_labels(noise, rng)) for _ in range(19)])
    outcomes["permutation"] = [against_chance(run, "balanced_accuracy", by_chance)[1] <= LEVEL]
    return outcomes


def others(draws: int) -> None:
    def rates(design: Design) -> list[str]:
        rng = np.random.default_rng(0)
        outcomes = [other_outcomes(design, rng) for _ in range(draws)]
        return [f"{np.mean([each[name] for each in outcomes], axis=0).max():.1%}" for name in outcomes[0]]

    header = ["design", "calibration", "fairness", "concordance", "log-rank", "permutation"]
    designs = {name: design for name, design in DESIGNS.items() if not design.positive_groups}
    show("False alarms and misses of the others", header, ([name, *rates(each)] for name, each in designs.items()))

    def across(sets: int, contenders: int) -> list[object]:
        rng = np.random.default_rng(0)
        tables = rng.uniform(0.6, 0.9, (20 * draws, sets, 1)) + rng.normal(0, 0.02, (20 * draws, sets, contenders))
        alarms = [np.mean([test(table)[1] < LEVEL for table in tables]) for test in (blocked_anova, friedman)]
        return [sets, contenders, *(f"{rate:.1%}" for rate in alarms)]

    header = ["data sets", "contenders", "analysis of variance", "Friedman"]
    show("False alarms across data sets", header, (across(sets, count) for sets in (3, 4, 8) for count in (2, 3, 6)))


if __name__ == "__main__":
    for part in sys.argv[2:] or ["metrics", "others"]:
        {"metrics": metrics, "others": others}[part](int(sys.argv[1]) if sys.argv[1:] else 1_000)
