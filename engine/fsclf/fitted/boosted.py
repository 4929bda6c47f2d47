"""Gradient-boosted trees, kept in XGBoost's own stable format and scored by it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsclf.runtime.chunks import in_chunks


@dataclass(frozen=True)
class Boosted:
    """The mean log-odds of one or more boosters."""

    boosters: tuple[np.ndarray, ...]  # the bytes of each, as UBJSON

    @classmethod
    def of(cls, boosters: list[Any]) -> "Boosted":
        return cls(tuple(np.frombuffer(booster.save_raw("ubj"), np.uint8) for booster in boosters))

    @cached_property
    def loaded(self) -> list[Any]:
        import xgboost

        return [xgboost.Booster({"nthread": 1}, model_file=bytearray(raw)) for raw in self.boosters]

    def transform(self, X: np.ndarray) -> np.ndarray:
        if not len(X):
            return np.empty((0, self.transform(np.zeros((1, X.shape[1]))).shape[1]))
        return in_chunks(self._margins, X, X.shape[1])

    def _margins(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X, np.float32)
        margins = [booster.inplace_predict(X, predict_type="margin") for booster in self.loaded]
        return np.mean(margins, axis=0, dtype=float).reshape(len(X), -1)

    def contributions(self, X: np.ndarray) -> np.ndarray:
        """Each feature's exact share of each output (TreeSHAP), as rows by outputs by features."""
        import xgboost

        rows = xgboost.DMatrix(X, feature_types=self.loaded[0].feature_types, enable_categorical=True, nthread=1)
        parts = [booster.predict(rows, pred_contribs=True) for booster in self.loaded]
        return np.mean(parts, axis=0, dtype=float).reshape(len(X), -1, X.shape[1] + 1)[:, :, :-1]

    def gains(self, width: int) -> np.ndarray:
        """How much the splits on each of so many columns lowered the loss in training."""
        totals = np.zeros(width)
        for booster in self.loaded:
            for name, gain in booster.get_score(importance_type="total_gain").items():
                totals[int(name.removeprefix("f"))] += gain
        return totals
