"""Small seeded tables of predictions, for the tests of `evaluate`."""

import numpy as np
import pandas as pd

import fsclf


def predictions(rows=80, classes=2, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    actual = np.arange(rows) % classes
    odds = np.exp(rng.normal(size=(rows, classes)).round() + signal * np.eye(classes)[actual])  # with ties
    chances = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True)).add_prefix("p_")
    return pd.DataFrame({"actual": actual, "predicted": odds.argmax(axis=1)}).join(chances)


def scored(actual, risk, threshold=0.5, **columns):
    """The predictions of two classes, from the probability of the second."""
    frame = pd.DataFrame({**columns, "actual": np.asarray(actual, int), "predicted": (risk >= threshold).astype(int)})
    return frame.assign(p_0=1 - risk, p_1=risk)


def calibrated(rows, seed=0):
    """Labels, and the probabilities that they were drawn from."""
    rng = np.random.default_rng(seed)
    risk = rng.beta(1, 4, rows)
    return rng.random(rows) < risk, risk


def contest(**frames):
    return pd.concat(frame.assign(recipe=name, row=range(len(frame))) for name, frame in frames.items())


def result(frame, **options):
    return fsclf.evaluate(frame, **options).results[0]


def width(frame, metric="roc_auc", **options):
    return np.ptp(result(frame, **options)["intervals"][metric])


def only_test(evaluation, kind):
    (test,) = (test for test in evaluation.tests if test["test"] == kind)
    return test


def followed(rows=150, seed=0):
    """Predictions under a follow-up of whole months, with ties in time and in risk, and a horizon of 12."""
    rng = np.random.default_rng(seed)
    risk = rng.integers(1, 20, rows) / 20
    event_time, lost_time = np.ceil(rng.exponential(8 / risk)), rng.integers(1, 40, rows)
    months, event = np.minimum(event_time, lost_time), event_time <= lost_time
    frame = scored(event & (months <= 12), risk, months=months, event=event.astype(int))
    frame["actual"] = frame.actual.where(event | (months >= 12))
    return frame.assign(**{"_fsclf:follow_up=months&within=12&event=event": None})
