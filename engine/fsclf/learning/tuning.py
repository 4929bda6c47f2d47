"""Bayesian optimisation of a step's settings, after Zhang and Zhou (2023).

A Gaussian process models cross-validated ROC AUC, and proposes the next trial. A trial that trails after two folds
is dropped. This is the only module that knows scikit-optimize.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fsclf.learning.classifier import FoldingClassifier
from fsclf.learning.step import setting
from fsclf.runtime.parallel import in_workers
from fsclf.runtime.progress import track
from fsclf.runtime.silence import ignoring_warnings

Settings: TypeAlias = dict[str, Any]

FIRST_FOLDS = 2
FINALISTS = 3  # a trial goes on to the other folds if it is among this many best so far
RANDOM_TRIALS = 8
CANDIDATES = 300


class Range(NamedTuple):
    """Searched on a log scale, in whole numbers if the bounds are."""

    low: float
    high: float

    def value(self, place: float) -> float:
        value = self.low * (self.high / self.low) ** place
        return round(value) if isinstance(self.low, int) else float(f"{value:.3g}")

    def place(self, value: float) -> float:
        return float(np.clip(np.log(value / self.low) / np.log(self.high / self.low), 0, 1))


class Result(NamedTuple):
    """Of one trial on one fold."""

    roc_auc: float
    probabilities: np.ndarray
    trees: int = 0


@dataclass
class Trial:
    settings: Settings
    results: list[Result] = field(default_factory=list)

    @property
    def probabilities(self) -> list[np.ndarray]:
        return [result.probabilities for result in self.results]

    def score(self, folds: int | None = None) -> float:
        return float(np.mean([result.roc_auc for result in self.results[:folds]]))


@dataclass(frozen=True)
class Tuned(FoldingClassifier):
    """The base of tuned steps."""

    trials: int = setting(30, "how many settings to try", low=1, high=10_000)
    folds: int = setting(5, "inner folds", low=2)
    acquisition: str = setting("pi", "probability of improvement, or expected improvement", choices=("pi", "ei"))
    target: float | None = setting(None, "stop once the inner ROC AUC reaches this", high=1)

    holds_the_gil = True

    def search(
        self, space: dict[str, Range], start: Settings, run: Callable[[Settings, int], Result], folds: int, seed: int
    ) -> tuple[list[Trial], dict[str, Any]]:
        """The trials that ran on all folds, best first, and notes on the search. `run` tries settings on a fold."""
        proposer = _Proposer(space, self.acquisition, seed)
        trials: list[Trial] = []
        for _, settings in zip(track(range(self.trials), "tuning: trials", self.trials), proposer.proposals(start)):
            trial = Trial(settings)
            trial.results += in_workers(partial(run, settings), range(folds)[:FIRST_FOLDS], threads=True)
            if sum(other.score(FIRST_FOLDS) >= trial.score() for other in trials) < FINALISTS:
                trial.results += in_workers(partial(run, settings), range(folds)[FIRST_FOLDS:], threads=True)
            trials.append(trial)
            if self.target is not None and len(trial.results) == folds and trial.score() >= self.target:
                break
            offset = trials[0].score() - trials[0].score(len(trial.results))  # the first folds may be the easy ones
            proposer.tell(settings, trial.score() + offset)
        finished = sorted((trial for trial in trials if len(trial.results) == folds), key=lambda t: -t.score())
        rows = [
            {"trial": number, **trial.settings, "folds": len(trial.results), "inner_roc_auc": trial.score()}
            for number, trial in enumerate(trials, 1)
        ]
        return finished, {"best_settings": finished[0].settings, "trials": rows}


class _Proposer:
    """The Gaussian process. It sees each setting as a place from 0 to 1 in its range."""

    def __init__(self, space: dict[str, Range], acquisition: str, seed: int) -> None:
        from skopt import Optimizer
        from skopt.learning import GaussianProcessRegressor
        from skopt.learning.gaussian_process.kernels import ConstantKernel, Matern

        self.space, self.rng = space, np.random.default_rng(seed)
        kernel = ConstantKernel(1, (0.1, 10)) * Matern(0.7, (0.3, 3), nu=2.5)
        self.optimizer = Optimizer(
            [(0.0, 1.0)] * len(space),
            GaussianProcessRegressor(kernel, normalize_y=True, noise="gaussian", random_state=seed),
            n_initial_points=RANDOM_TRIALS,
            acq_func=acquisition.upper(),
            acq_optimizer="sampling",
            acq_func_kwargs={"xi": 0.001},
            acq_optimizer_kwargs={"n_points": CANDIDATES},
            model_queue_size=1,
            random_state=seed,
        )

    def proposals(self, start: Settings) -> Iterator[Settings]:
        """Settings without repeats, until the space seems to hold no more."""
        tried = [start]
        while True:
            yield tried[-1]
            with ignoring_warnings():
                points = [self.optimizer.ask(), *self.rng.random((100, len(self.space)))]
            untried = (settings for settings in map(self._settings_at, points) if settings not in tried)
            if (fresh := next(untried, None)) is None:
                return
            tried.append(fresh)

    def _settings_at(self, places: Iterable[float]) -> Settings:
        return {name: span.value(place) for (name, span), place in zip(self.space.items(), places)}

    def tell(self, settings: Settings, score: float) -> None:
        with ignoring_warnings():  # a flat score leaves the process nothing to converge on
            self.optimizer.tell([span.place(settings[name]) for name, span in self.space.items()], -score)
