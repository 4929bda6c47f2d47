"""Any recipe as a scikit-learn classifier or selector, for `Pipeline`, `GridSearchCV` and the like.

`fit` examines X as `train` examines a table. `use` names the columns that are features whatever they look like.
Those of an array are called x0, x1 and so on, and `use="*"` takes them all.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from fsclf.commands.keywords import OneOrMore
from fsclf.commands.training_set import set_up
from fsclf.errors import UsageError, listing
from fsclf.learning.blanks import fill_blanks, neutral_values
from fsclf.learning.fitting import fit_recipe
from fsclf.learning.recipe import Recipe
from fsclf.learning.selection import NoInformation
from fsclf.learning.stages import TrainingSet
from fsclf.steps.parsing import parse
from fsclf.tables.cells.labels import label_key, positive_by_name
from fsclf.tables.cells.periods import order_periods
from fsclf.tables.matching import Match
from fsclf.tables.reading import read

_LABEL, _GROUP, _TIME = "(label)", "(group)", "(time)"


class _Adapter(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """DataFrames keep their text columns; anything else must be numbers."""
        is_frame = isinstance(X, pd.DataFrame)
        X = validate_data(self, X, reset=reset, skip_check_array=is_frame, ensure_all_finite=False)
        return pd.DataFrame(X).set_axis(self._names(), axis=1).reset_index(drop=True)

    def _names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return [name.strip() for name in self.feature_names_in_]
        return [f"x{at}" for at in range(self.n_features_in_)]

    def _training_set(
        self, recipe: Recipe, X: Any, y: Any, groups: Any, time: Any, **options: Any
    ) -> tuple[TrainingSet, np.ndarray]:
        """A training set whose classes are named #0, #1 and so on after the sorted labels, and those labels."""
        y = validate_data(self, y=y)
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        labels, codes = np.unique(y, return_inverse=True)
        if len(labels) < 2:
            raise ValueError("y has one class; at least two are needed")
        if (position := _position_of_positive(labels.tolist(), options.pop("positive", None))) is not None:
            options["positive"] = f"#{position}"
        extra: dict[str, Any] = {_LABEL: [f"#{code}" for code in codes]}
        if groups is not None:
            extra[_GROUP], options["group_by"] = column_or_1d(groups), _GROUP
        if time is not None:  # as places in time, since `predict` gets no period to measure dates back from
            moments, which = np.unique(column_or_1d(time).astype(str), return_inverse=True)
            extra[_TIME], options["time"] = order_periods(moments.tolist(), "time")[which], _TIME
        options |= {"counts": False, "batch": "none"}  # in a pipeline, normalising is the job of an earlier step
        _, training = set_up([recipe], pd.concat([frame, pd.DataFrame(extra)], axis=1), target=_LABEL, **options)
        return training, labels


def _position_of_positive(labels: list[Any], positive: Any) -> int | None:
    """Which label is the positive one, if the user or its name says so."""
    if positive is None:
        return positive_by_name([label_key(str(label)) for label in labels])
    if positive not in labels:
        raise UsageError(f"positive={positive!r} is not among the labels of y, which are {listing(labels)}")
    return labels.index(positive)


class RecipeClassifier(ClassifierMixin, _Adapter):
    """A recipe that ends in a classifier. `predict` gives the class of least expected cost."""

    def __init__(
        self,
        recipe: str = "svm",
        *,
        cost: str | float = "balanced",
        positive: Any = None,
        base_rate: float | None = None,
        scale: str | None = None,
        feature_groups: str | None = None,
        use: OneOrMore = (),
        seed: int = 0,
    ) -> None:
        self.recipe = recipe
        self.cost = cost
        self.positive = positive
        self.base_rate = base_rate
        self.scale = scale
        self.feature_groups = feature_groups
        self.use = use
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """`groups` and `time` reach the recipe's inner folds."""
        options = self.get_params()
        recipe = parse(options.pop("recipe")).require_classifier()
        training, self.classes_ = self._training_set(recipe, X, y, groups, time, **options)
        self.fitted_, self.columns_ = fit_recipe(recipe, training), training.data.columns
        self.neutral_ = neutral_values(training.data, recipe.classifier)
        self.order_ = np.array([int(name[1:]) for name in training.data.classes])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._probabilities(X)[:, np.argsort(self.order_)].astype(float)

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self._probabilities(X)
        return self.classes_[self.order_[self.fitted_.decision.decide(probabilities)]]

    def _probabilities(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = read(self._frame(X, reset=False))
        match = Match.of(table, self.columns_, table.roles, allow_missing=False)
        features = np.vstack([values for values, _ in table.map(match.read)])
        return self.fitted_.predict_proba(fill_blanks(features, self.neutral_))


class RecipeSelector(SelectorMixin, _Adapter):
    """A recipe of steps that keep columns. If no feature has information, it keeps none."""

    def __init__(
        self,
        recipe: str = "fcbf",
        *,
        scale: str | None = None,
        feature_groups: str | None = None,
        use: OneOrMore = (),
        seed: int = 0,
    ) -> None:
        self.recipe = recipe
        self.scale = scale
        self.feature_groups = feature_groups
        self.use = use
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        options = self.get_params()
        recipe = parse(options.pop("recipe")).require_selection()
        training, _ = self._training_set(recipe, X, y, groups, time, **options)
        try:
            self.support_ = np.isin(self._names(), training.stage(recipe.leading_steps).data.columns.names)
        except NoInformation:
            self.support_ = np.zeros(self.n_features_in_, bool)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_
