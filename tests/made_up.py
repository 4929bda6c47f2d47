"""Small seeded tables for the tests."""

import io

import numpy as np
import pandas as pd

import fsclf
from fsclf.tables.loading import load


def planted(rows=120, features=6, classes=2, strength=2.5, seed=0):
    """Noise, but for x0 and x1, which part the classes."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) % classes)
    X = rng.normal(size=(rows, features))
    X[:, :2] += strength * y[:, None]
    return pd.DataFrame(X, columns=[f"x{at}" for at in range(features)]).assign(label=[f"c{at}" for at in y])


def messy(rows=120, classes=2, seed=0):
    """With everything that every recipe must take: gaps, infinities, categories, constants and twins."""
    frame, rng = planted(rows, 5, classes, seed=seed), np.random.default_rng(seed + 1)
    frame.loc[rng.random(rows) < 0.1, "x1"] = np.nan
    frame.loc[0, "x2"], frame.loc[1, "x3"] = np.inf, 1e12
    colour = rng.choice(["red", "green", "blue", None], rows)
    return frame.assign(colour=colour, still=1.0, empty=np.nan, twin=frame.x0, sum=frame.x0 + frame.x4)


def risks(rows, seed=0, rate=-2.5):
    """Labels drawn from known probabilities, driven by `debt`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["age", "debt", "cash", "size"])
    frame["region"] = rng.choice(["north", "south", "east"], rows, p=[0.6, 0.38, 0.02])
    odds = np.exp(rate + 1.5 * frame.debt - 0.3 * frame.cash)
    return frame.assign(label=np.where(rng.random(rows) < odds / (1 + odds), "bad", "good"))


def table(text, **options):
    return fsclf.read(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def dataset(source, **options):
    inline = isinstance(source, str | bytes)
    return load(table(source, **options) if inline else fsclf.read(source, **options)).data


def frame(csv, **options):
    return pd.read_csv(io.StringIO(csv), **options)
