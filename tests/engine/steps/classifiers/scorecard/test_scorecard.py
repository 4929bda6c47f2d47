import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import isotonic_regression
from sklearn.metrics import roc_auc_score

import fsclf
from fsclf.steps.classifiers.scorecard import curves
from made_up import planted, risks


def applicants(rows=3000, seed=0):
    """With a valley in `age`, telling blanks in `cash`, and a code in `size` for those who have no file."""
    table, rng = risks(rows, seed, rate=-1.5).round(2), np.random.default_rng(seed + 1)
    table.loc[(table.age.abs() > 1.3) & (rng.random(rows) < 0.5), "label"] = "bad"
    bad = table.label == "bad"
    table.loc[rng.random(rows) < np.where(bad, 0.2, 0.05), "cash"] = np.nan
    table.loc[rng.random(rows) < np.where(bad, 0.15, 0.03), "size"] = -9
    table.loc[rng.random(rows) < np.where(bad, 0.2, 0.05), "region"] = 'far | "out"'
    return table.assign(noise=rng.normal(size=rows))


def card_of(recipe, table, **options):
    return fsclf.train(recipe, table, positive="bad", **options).terms().to_frame()


def points_by_hand(card, row):
    """What a clerk would add up from the printed table."""

    def fits(name, value):
        if pd.isna(value):
            return name == "(blank)"
        if isinstance(value, str):
            return value.replace('"', '""') in name
        if value == -9 or name in ("-9", "(blank)"):
            return name == f"{value:g}"
        low, high = map(float, name[1:-1].split(","))
        return low <= value < high

    found = [line for line in card.itertuples() if fits(line.bin, row[line.feature])]
    assert [line.feature for line in found] == card.feature.unique().tolist()
    return sum(line.points for line in found)


@pytest.mark.parametrize(
    ("recipe", "base_rate", "scale"),
    [
        ("scorecard", None, (600, 50, 20)),
        ("scorecard:points=500:odds=20:double=40", 0.02, (500, 20, 40)),
        ("fcbf+scorecard", 0.05, (600, 50, 20)),
    ],
)
def test_points_add_up_and_give_the_probability_by_the_stated_scale(recipe, base_rate, scale):
    model, new = fsclf.train(recipe, applicants(), special="size=-9", base_rate=base_rate), applicants(150, seed=2)
    card, scored = model.terms().to_frame(), fsclf.predict(model, new).to_frame()
    assert scored.points.tolist() == [points_by_hand(card, row) for _, row in new.iterrows()]
    points, odds, double = scale
    np.testing.assert_allclose(scored.p_bad, 1 / (1 + odds * 2 ** ((scored.points - points) / double)), rtol=1e-6)


def test_probabilities_are_borne_out_and_noise_is_left_off():
    model, new = fsclf.train("scorecard", applicants(6000), special="size=-9"), applicants(6000, seed=3)
    assert "noise" not in model.columns.names
    chances, bad = model.predict_proba(new.drop(columns="noise"))[:, 1], new.label == "bad"
    assert roc_auc_score(bad, chances) > 0.85
    by_band = pd.DataFrame({"p": chances, "bad": bad}).groupby(pd.qcut(chances, 5), observed=True).mean()
    np.testing.assert_allclose(by_band.p, by_band.bad, atol=0.04)


def test_a_selection_from_noise_shrinks_the_points():
    noise = planted(100, 400, strength=0)
    raw, calibrated = (fsclf.train(f"anova:top=10+scorecard:calibrate={flag}", noise) for flag in ("no", "yes"))
    assert calibrated.predict_proba(noise)[:, 1].std() < 0.6 * raw.predict_proba(noise)[:, 1].std()


def test_bins_are_few_and_monotone_unless_the_rows_show_a_turn():
    card = card_of("scorecard:max_bins=5", applicants(), special="size=-9")
    steps = card[card.bin.str.contains(",")].groupby("feature").points.agg(lambda points: list(np.diff(points)))
    assert steps.map(len).max() == 4
    assert max(steps["debt"]) < 0
    assert steps["age"][0] > 0 > steps["age"][-1]
    own = card.set_index(["feature", "bin"]).points
    assert own["cash", "(blank)"] < own["cash"].drop("(blank)").min()
    assert own["size", "-9"] < own["size"].drop("-9").min()


def test_a_forced_direction_holds_against_the_rows():
    card = card_of("scorecard", applicants(), increasing="age", decreasing="debt")
    assert "debt" not in set(card.feature)
    assert (np.diff(card.query("feature == 'age' and rows > 0").points) < 0).all()


def test_rows_rate_and_woe_are_those_of_the_training_rows():
    table = applicants()
    line = card_of("scorecard", table).set_index(["feature", "bin"]).loc["cash", "(blank)"]
    bad, blank = table.label == "bad", table.cash.isna()
    expected = [blank.sum(), bad[blank].mean(), np.log(blank[~bad].mean() / blank[bad].mean())]
    np.testing.assert_allclose(line[["rows", "rate", "woe"]], expected)


def test_whole_weights_equal_repeated_rows():
    table = applicants(1200)
    weights = np.random.default_rng(0).integers(1, 5, len(table))
    repeated = card_of("scorecard", table.loc[table.index.repeat(weights)].reset_index(drop=True))
    pd.testing.assert_frame_equal(card_of("scorecard", table.assign(w=weights), weight="w"), repeated)


def test_an_unedited_points_table_gives_its_own_bins_back(tmp_path):
    model = fsclf.train("scorecard", applicants(), special="size=-9")
    model.terms().save(tmp_path / "card.csv")
    card, again = (
        model.terms().to_frame(),
        card_of(f"scorecard:bins={tmp_path}/card.csv", applicants(), special="size=-9"),
    )
    lines = card.merge(again, on=["feature", "bin", "rows"])
    assert len(lines) == len(card) == len(again)
    assert np.average((lines.points_x - lines.points_y).abs(), weights=lines.rows) < 2


def by_postcode(effects):
    rng = np.random.default_rng(0)
    codes, debt = rng.integers(len(effects), size=5000), rng.normal(size=5000)
    bad = rng.logistic(size=5000) < debt + effects[codes] - 1.5
    return pd.DataFrame({"postcode": [f"p{code}" for code in codes], "debt": debt, "label": np.where(bad, "bad", "ok")})


def spread_of_postcodes(card):
    lines = card[card.feature == "postcode"]
    return np.sqrt(np.cov(lines.points, aweights=lines.rows, ddof=0))


def test_categories_that_were_joined_by_their_rates_keep_their_shrunken_points(tmp_path):
    table = by_postcode(np.random.default_rng(1).normal(0, 0.35, 200))
    card = card_of("scorecard", table)
    card.to_csv(tmp_path / "card.csv", index=False)
    again = card_of(f"scorecard:bins={tmp_path}/card.csv", table)
    assert spread_of_postcodes(again) < 2 * spread_of_postcodes(card)


def test_categories_that_were_joined_by_knowledge_get_their_full_points(tmp_path):
    regions = [" | ".join(f"p{code}" for code in range(start, start + 100)) for start in (0, 100)]
    lines = {"feature": ["postcode", "postcode", "debt", "debt"], "bin": [*regions, "(-inf, 0)", "[0, inf)"]}
    pd.DataFrame(lines).to_csv(tmp_path / "card.csv", index=False)
    card = card_of(f"scorecard:bins={tmp_path}/card.csv", by_postcode(np.repeat([-0.4, 0.4], 100)))
    assert spread_of_postcodes(card) == pytest.approx(0.4 * 20 / np.log(2), rel=0.25)


def test_only_bins_that_no_card_chose_can_be_cross_validated(tmp_path):
    table, recipe = risks(600), f"scorecard:bins={tmp_path}/card.csv"
    card_of("scorecard", table).to_csv(tmp_path / "card.csv", index=False)
    with pytest.raises(fsclf.DataError, match="would flatter it"):
        fsclf.crossval(recipe, table)
    (tmp_path / "card.csv").write_text('feature,bin\ndebt,"(-inf, 0)"\ndebt,"[0, inf)"\n')
    with fsclf.workers(jobs=1):
        assert len(fsclf.crossval(recipe, table, folds=2).to_frame()) == 600


def test_an_interval_without_rows_is_named(tmp_path, caplog):
    (tmp_path / "bins.csv").write_text('feature,bin\ndebt,"(-inf, 20)"\ndebt,"[20, inf)"\n')
    fsclf.train(f"scorecard:bins={tmp_path}/bins.csv", risks(200))
    assert "no training row is in [20, inf)" in caplog.text


def test_edited_bins_are_the_card(tmp_path):
    edited = 'feature,bin\nDebt,"[0.5, inf)"\ndebt,"(-inf,0.5) | (blank)"\nregion,North|south\n'
    (tmp_path / "bins.csv").write_text(edited)
    card = card_of(f"scorecard:bins={tmp_path}/bins.csv", applicants())
    regions = ["east", '"far | ""out"""', "north | south", "(blank)"]
    assert sorted(card.bin) == sorted(["(-inf, 0.5) | (blank)", "[0.5, inf)", *regions])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('debt,"(-inf, 1)"\ndebt,"[2, inf)"', "leave a gap between 1 and 2"),
        ('debt,"(-inf, 3)"\ndebt,"[2, inf)"', "overlap between 2 and 3"),
        ('debt,"(-inf, 3)"', "leave a gap between 3 and inf"),
        ('debt,"(-inf, x)"', "not a number"),
        ('debt,"(-inf, inf)"\ndebt,-9', "pass it to --special"),
        ("region,north\nregion,north | east", "'north' is in two bins"),
        ("dept,(blank)", "did you mean 'debt'"),
    ],
)
def test_a_faulty_edit_is_named(tmp_path, lines, message):
    (tmp_path / "bins.csv").write_text(f"feature,bin\n{lines}\n")
    with pytest.raises(fsclf.DataError, match=message):
        fsclf.train(f"scorecard:bins={tmp_path}/bins.csv", risks(200))


@pytest.mark.parametrize("seed", range(10))
def test_monotone_curves_are_scipys_and_staircases_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    curve, weights = rng.normal(size=8), rng.uniform(1, 9, 8)
    for sign in (1, -1):
        expected = isotonic_regression(curve, weights=weights, increasing=sign > 0).x
        np.testing.assert_allclose(curves.monotone(curve, weights, sign), expected)

    def error(cuts):
        runs = zip(np.split(curve, cuts), np.split(weights, cuts))
        return sum(w @ (values - np.average(values, weights=w)) ** 2 for values, w in runs)

    stairs = curves.staircase(curve, weights, np.ones(8), most=3, least_rows=1)
    assert weights @ (curve - stairs) ** 2 == pytest.approx(min(map(error, itertools.combinations(range(1, 8), 2))))


def test_the_planted_features_of_a_very_wide_table_are_found():
    table = planted(80, 1500)
    echoes = table.iloc[:, 2:60].add(3 * table.x0, axis=0)  # so many that no one of them is needed
    model = fsclf.train("scorecard:calibrate=no", table.assign(**echoes))
    assert set(model.columns.names) <= set(table.columns[:60])
