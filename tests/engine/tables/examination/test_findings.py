"""What the examination finds, and what it leaves alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.metrics import roc_auc_score

import fsclf
from fsclf.sklearn import RecipeClassifier
from fsclf.tables.loading import examine, load
from made_up import dataset, risks


def noise(rows=300, features=4, seed=0):
    """Sorted by class, as tables often are."""
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, features))).add_prefix("x")
    return frame.assign(label=np.where(np.arange(rows) < 0.4 * rows, "bad", "good"))


def panel(firms=60, years=5, seed=0):
    """Each firm's rows resemble each other."""
    rng, firm = np.random.default_rng(seed), np.repeat(np.arange(firms), years)
    X = rng.normal(size=(firms, 4))[firm] + 0.5 * rng.normal(size=(len(firm), 4))
    return pd.DataFrame(X).add_prefix("x").assign(label=rng.choice(["bad", "good"], len(firm))), firm


def genes(rows=60, counts=False, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.poisson(rng.lognormal(2, 2, 400), (rows, 400)) if counts else rng.normal(8, 1, (rows, 400)).round(2)
    return pd.DataFrame(X).add_prefix("G").assign(label=np.arange(rows) % 2)


def found(frame, **options):
    return {finding.kind: finding for finding in examine(fsclf.read(frame, **options))[0].findings}


def crossval_auc(recipe, frame, **options):
    scored = fsclf.crossval(recipe, frame, folds=3, **options).to_frame()
    return roc_auc_score(scored.actual == "bad", scored.p_bad)


COUNTERS = {
    "from one": lambda rows, rng: np.arange(rows) + 1,
    "down": lambda rows, rng: 5000 - np.arange(rows),
    "in tens": lambda rows, rng: 10 * np.arange(rows) + 1_000_000,
    "with gaps": lambda rows, rng: np.cumsum(rng.integers(1, 5, rows)),
    "a block for each class": lambda rows, rng: np.arange(rows) + 90_000 * (np.arange(rows) >= 0.4 * rows),
}


@pytest.mark.parametrize("seed", range(10))
def test_noise_scores_as_chance_under_any_counter_copying_and_order(seed):
    rng, frame = np.random.default_rng(seed), noise(seed=seed)
    name, counter = rng.choice(["No", "score", "x9", "Zeile"]), list(COUNTERS.values())[seed % len(COUNTERS)]
    frame.insert(rng.integers(6), name, counter(len(frame), rng))
    frame = frame.loc[frame.index.repeat(rng.integers(1, seed % 4 + 2, len(frame)))]
    frame = frame.sample(frac=1, random_state=seed) if seed % 2 else frame
    assert dataset(frame).columns.names == ("x0", "x1", "x2", "x3")
    assert abs(crossval_auc("knn", frame) - 0.5) < 0.12


@pytest.mark.parametrize("seed", range(40))
def test_a_table_drawn_from_a_sound_model_keeps_its_features_and_is_not_stopped(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([40, 150, 600, 3000])
    ability = rng.normal(size=rows)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "score": (680 + 40 * ability + rng.normal(0, 10, rows)).round(),
            "income": rng.lognormal(10 + ability / 2, 0.4).round(),
            "ratio": np.where(rng.random(rows) < 0.2, np.nan, ability + rng.normal(size=rows)),
            "arrears": rng.poisson(0.3, rows),
            "flag": rng.random(rows) < 0.3,
            "job": [f"job {at}" for at in rng.integers(0, rng.choice([3, rows // 8]), rows)],
        }
    )
    frame = frame[rng.permutation(frame.columns)[: rng.integers(1, 8)]]
    risk = rng.uniform(0, 3) * ability + rng.logistic(size=rows)
    labelled = frame.assign(label=risk > np.quantile(risk, rng.choice([0.5, 0.9])))
    labelled = labelled.sort_values("label") if seed % 2 else labelled
    assert dataset(labelled).columns.names == tuple(frame.columns)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_the_tables_of_scikit_learn_keep_every_feature(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    assert dataset(frame).X.shape == (len(frame), frame.shape[1] - 1)


def test_a_counter_is_reported_and_use_makes_it_a_feature(caplog):
    frame = noise().assign(No=np.tile(np.arange(150), 2))
    assert "No" not in dataset(frame).columns.names
    assert "'No' numbers the rows" in caplog.text
    assert "No" in dataset(frame, use="No").columns.names


def test_a_counter_stays_an_identifier_after_a_split():
    train, _ = fsclf.split(noise().assign(No=np.arange(300)), test_size=0.9)
    assert "No" not in dataset(train).columns.names


@pytest.mark.parametrize("index", [pd.Index(np.arange(300) ** 2 % 9973, name="account"), np.arange(300) % 100])
def test_the_index_that_parquet_stores_is_an_identifier(tmp_path, index):
    noise().set_axis(index).to_parquet(tmp_path / "t.parquet")
    assert dataset(tmp_path / "t.parquet").columns.names == ("x0", "x1", "x2", "x3")


@pytest.mark.parametrize("spell", [lambda firm: firm + 1, lambda firm: [f"k{at}" for at in firm]])
@pytest.mark.parametrize("shuffled", [False, True])
def test_rows_that_resemble_each_other_are_a_group_under_any_name(spell, shuffled):
    frame, firm = panel()
    frame = frame.assign(key=spell(firm))
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    labelled = load(fsclf.read(frame))
    assert (labelled.group_column, len(set(labelled.data.groups))) == ("key", 60)
    assert "key" not in labelled.data.columns.names


def test_an_id_of_a_few_large_varied_groups_is_a_category_in_predictions_too():
    frame = noise().assign(region_id=np.arange(300) % 2 + 1, loan_id=np.arange(300))
    data = dataset(frame)
    assert (data.groups, data.columns.categories) == (None, {"region_id": ("1", "2")})
    assert "region_id" not in fsclf.predict(fsclf.train("nb", frame), frame[:5]).to_frame()


def test_of_two_identifiers_that_repeat_the_wider_is_the_group():
    frame, firm = panel(years=6)
    frame = frame.assign(firm_id=firm, loan_id=np.arange(len(firm)) // 2)
    assert load(fsclf.read(frame)).group_column == "firm_id"


def test_copies_stay_on_one_side_and_rows_that_coincide_split_freely():
    train, test = (part.to_frame() for part in fsclf.split(pd.concat([noise()] * 2)))
    assert set(train.x0).isdisjoint(test.x0)
    flags = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 4)), columns=["a", "b", "c", "label"])
    assert dataset(flags).groups is None


def test_copies_join_the_groups_that_hold_them():
    frame, firm = panel()
    frame.iloc[5] = frame.iloc[0]
    groups = dataset(frame.assign(firm=firm), group_by="firm").groups
    assert (len(set(groups[:10])), len(set(groups))) == (1, 59)


def test_copies_in_other_periods_do_not_take_rows_out_of_a_split_by_time():
    frame = pd.concat([noise().assign(year=year) for year in (2018, 2018, 2019)])
    train, test = fsclf.split(frame, time="year", test_from=2019)
    assert (len(train.to_frame()), len(test.to_frame())) == (600, 300)


LEAKS = {
    "words": lambda bad, rng: np.where(bad, rng.choice(["Default", "Charged Off"], len(bad)), "Paid"),
    "weights": lambda bad, rng: np.where(bad, 1, 5),
    "a few slips": lambda bad, rng: bad ^ (np.arange(len(bad)) % 200 == 7),
    "filled in for one class": lambda bad, rng: np.where(bad, rng.normal(size=len(bad)), np.nan),
    "0 for one class": lambda bad, rng: bad * rng.lognormal(size=len(bad)),
    "a date for one class": lambda bad, rng: np.where(bad, rng.choice(["2019-03-01", "2020-01-05"], len(bad)), ""),
    "the label with noise": lambda bad, rng: bad + rng.normal(0, 0.1, len(bad)),
}


@pytest.mark.parametrize("leak", LEAKS.values(), ids=LEAKS)
def test_a_column_that_gives_the_label_away_stops_the_run(leak):
    frame = noise(600)
    frame["after"] = leak((frame.label == "bad").to_numpy(), np.random.default_rng(0))
    with pytest.raises(fsclf.DataError, match=r"'after'.*--drop.*--use"):
        dataset(frame)
    assert "after" in dataset(frame, use="after").columns.names
    assert "after" not in dataset(frame, drop="after").columns.names


def test_every_command_that_learns_or_splits_stops_at_a_leak():
    frame = noise().eval("copy = label")
    for run in (fsclf.split, lambda t: fsclf.select("fcbf", t), lambda t: fsclf.crossval("nb", t)):
        with pytest.raises(fsclf.DataError, match="gives the label"):
            run(frame)
    with pytest.raises(ValueError, match="gives the label"):
        RecipeClassifier("nb").fit(frame.drop(columns="label"), frame.label)
    assert RecipeClassifier("nb", use="copy").fit(frame[["copy"]], frame.label).score(frame[["copy"]], frame.label) == 1


def test_one_perfect_gene_among_many_does_not_stop_the_run_nor_the_one_after_it():
    frame = genes(300)
    frame["G0"] += 10 * frame.label
    assert fsclf.train("nb", fsclf.select("fcbf:top=1", frame)).columns.names == ("G0",)


@pytest.mark.parametrize("counts", [False, True])
def test_columns_unlike_the_genes_are_carried_unless_they_are_named(counts):
    frame = genes(counts=counts)
    frame = frame.assign(
        ihc=np.where(frame.label, "pos", "neg"), os_days=np.arange(60) ** 2 % 1009 * 3.5, age=frame.G1 // 1
    )
    assert found(frame)["unlike_genes"].columns == ("ihc", "os_days", "age")
    assert len(dataset(frame, counts=False).columns.names) == 400
    assert dataset(frame, covariate="age", use="os_*").columns.names[-2:] == ("os_days", "age")


def test_whole_numbers_among_fractions_are_carried_wherever_they_stand():
    frame = genes()
    frame.insert(200, "nodes", np.arange(60) % 7)
    assert found(frame)["unlike_genes"].columns == ("nodes",)


KEYS = {
    "long": lambda firm, rng: rng.integers(10**6, 10**7, 60)[firm],
    "short": lambda firm, rng: rng.permutation(900)[firm],
    "in tens": lambda firm, rng: 100_000 + 10 * firm,
    "with blanks": lambda firm, rng: np.where(rng.random(len(firm)) < 0.05, np.nan, firm),
    "with 0 for unknown": lambda firm, rng: np.where(rng.random(len(firm)) < 0.05, 0, 70_000 + 3 * firm),
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_record_numbers_with_wide_gaps_are_the_group_and_an_income_is_not(key):
    (frame, firm), rng = panel(), np.random.default_rng(0)
    frame = frame.assign(income=rng.lognormal(10, 0.6, 60).round()[firm])
    assert "income" in dataset(frame.sample(frac=1, random_state=0)).columns.names
    assert load(fsclf.read(frame.assign(MRN=key(firm, rng)).sample(frac=1, random_state=0))).group_column == "MRN"


def test_copies_do_not_make_an_amount_the_group():
    frame = noise().assign(price=np.random.default_rng(0).integers(1000, 9000, 300))
    assert "price" in dataset(pd.concat([frame, frame[::2]])).columns.names


def visits(seed):
    """Noise about 250 patients, who have one label and several rows each, and no identifier."""
    rng = np.random.default_rng(seed)
    patients = pd.DataFrame(rng.normal([50, 170, 80, 120], [15, 9, 12, 15], (250, 4)).round()).add_prefix("x")
    frame = patients.assign(label=rng.choice(["bad", "good", "good"], 250)).sample(900, replace=True, random_state=seed)
    return frame.reset_index(drop=True).assign(pulse=rng.normal(80, 10, 900).round(1))


@pytest.mark.parametrize("seed", range(4))
def test_rows_about_one_person_stay_together_without_an_identifier(seed):
    frame = visits(seed)
    assert found(frame).keys() - {"copies"} == {"near_copies"}
    assert abs(crossval_auc("knn", frame) - 0.5) < 0.12
    assert "near_copies" not in found(frame, group_by="none")


def test_rows_that_a_strong_feature_makes_agree_are_no_near_copies():
    rng = np.random.default_rng(0)
    grade, score = rng.integers(7, size=2000), rng.integers(300, 850, 2000)
    frame = pd.DataFrame({"grade": grade, "rate": 5 + 2 * grade, "score": score, "x": rng.normal(size=2000)})
    assert dataset(frame.assign(label=score + rng.normal(0, 50, 2000) < 500)).groups is None


def test_copies_do_not_narrow_the_intervals_of_cross_validation():
    def width(frame):
        lower, upper = fsclf.evaluate(fsclf.crossval("nb", frame)).results[0]["intervals"]["brier"]
        return upper - lower

    frame = risks(200, rate=-1)
    assert width(pd.concat([frame] * 6)) == pytest.approx(width(frame), rel=0.3)


@pytest.mark.parametrize("seed", range(5))
def test_numbers_whose_order_means_nothing_are_categories_and_amounts_are_not(seed):
    rng = np.random.default_rng(seed)
    area, limit = rng.integers(60, size=2000), rng.integers(1, 40, 2000)
    risk = rng.normal(size=60)[area] + np.abs(limit - 20) / 5 - 2 + rng.logistic(size=2000)
    codes = np.array([f"{code:05}" for code in rng.integers(1000, 99_999, 60)])
    frame = pd.DataFrame({"area": codes[area], "limit": 500 * limit, "x": rng.normal(size=2000), "label": risk > 0})
    assert dataset(frame.to_csv(index=False)).columns.categories == {"area": tuple(sorted(set(codes)))}
    assert not dataset(frame.to_csv(index=False), use="area").columns.categories


def test_a_postcode_is_known_by_its_name_and_stays_a_category_after_a_split():
    train, _ = fsclf.split(noise().assign(home_zip=np.arange(300) % 7 * 131 + 10_115), test_size=0.95)
    assert list(dataset(train).columns.categories) == ["home_zip"]


@pytest.mark.parametrize(("label", "stops"), [("godo", True), ("b", True), ("unknown", False)])
def test_a_tiny_class_beside_two_large_ones_stops_the_run_if_it_looks_like_a_slip(label, stops):
    frame = noise(600)
    frame.loc[[7, 300, 400], "label"] = label
    assert found(frame)["rare_class"].stops == stops
    assert "rare_class" not in found(frame, positive=label)


@pytest.mark.parametrize("filled", [slice(0, 150), slice(300, 600)])
@pytest.mark.parametrize(("usual", "other"), [("", "moved"), ("none", "moved"), (9999, 12)])
def test_a_column_that_is_filled_in_for_part_of_either_class_is_suspicious(filled, usual, other):
    frame = noise(600).assign(reason=usual)
    frame.loc[filled, "reason"] = other
    assert found(frame)["one_sided"].columns == ("reason",)


def test_a_continuous_label_stops_the_run():
    with pytest.raises(fsclf.DataError, match="looks continuous"):
        dataset(noise(), target="x0", drop="label")


def test_a_class_of_one_row_stops_the_run_with_its_line():
    text = noise().to_csv(index=False).replace("good\n", "good.\n", 1)
    with pytest.raises(fsclf.DataError, match=r"line 122, column 'label': the class 'good\.' has only one row"):
        dataset(text)
    assert len(dataset(text, na="label=good.").y) == 299


def test_columns_that_are_equal_in_one_class_only_are_suspicious():
    frame = noise(600)
    frame.loc[:100, "x3"] = frame.x1
    finding = found(frame)["equal_columns"]
    assert (finding.columns, finding.stops) == (("x3", "x1"), False)


def test_an_amount_that_only_some_positives_have_is_suspicious():
    assert found(noise(600).assign(recoveries=np.maximum(100.5 - np.arange(600), 0)))["one_sided"].columns == (
        "recoveries",
    )


def test_a_last_period_far_off_the_others_is_a_finding_that_the_model_keeps():
    frame = risks(3000, rate=-1.5).assign(year=2010 + np.arange(3000) // 300)
    assert "last_period" not in found(frame, time="year")
    frame.loc[2700:2950, "label"] = "good"
    origin = fsclf.train("nb", frame, time="year").origin
    assert [(each["kind"], each["columns"], each["stops"]) for each in origin["findings"]] == [
        ("last_period", ["year"], False)
    ]
    assert origin["data"] == "the data"


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_number_whose_rows_share_their_label_is_the_group(shuffled):
    frame = noise().assign(key=np.random.default_rng(0).permutation(100).repeat(3))
    assert load(fsclf.read(frame.sample(frac=1, random_state=0) if shuffled else frame)).group_column == "key"


def test_a_date_that_only_follows_the_sorted_rows_stops_the_run():
    assert found(noise().assign(entered=pd.date_range("2020-01-01", periods=300)))["leak"].columns == ("entered",)


def test_a_label_that_is_a_threshold_on_a_measurement_is_only_suspicious():
    assert not found(noise().eval("label = x0 > 0"))["near_leak"].stops


@pytest.mark.parametrize(
    ("name", "values"), [("relapse", [0, 0, 0, 1]), ("Nodes", [0, 0, 14, 2]), ("PT", [1, 2, 3, 2])]
)
@pytest.mark.parametrize("place", [0, 400])
def test_small_whole_numbers_beside_counts_are_carried(name, values, place):
    frame = genes(counts=True)
    frame.insert(place, name, np.random.default_rng(0).permutation(values * 15))
    assert found(frame)["unlike_genes"].columns == (name,)
    assert set(dataset(frame, covariate=name).only(np.array([0, -1])).X.T[place // 400]) == set(values)


@pytest.mark.parametrize("seed", range(10))
def test_rare_genes_are_not_taken_for_clinical_columns_nor_samples_for_replicates(seed):
    assert found(genes(counts=True, seed=seed)).keys() == {"counts"}


@pytest.mark.parametrize("times", [2, 3, 5])
def test_technical_replicates_stay_on_one_side(times):
    rng = np.random.default_rng(0)
    samples = rng.permutation(np.repeat(np.arange(60), times))
    frame = genes().iloc[samples].reset_index(drop=True)
    frame.iloc[:, :400] += rng.normal(0, 0.3, (len(frame), 400))
    groups = dataset(frame).groups
    assert np.array_equal(groups[:, None] == groups, samples[:, None] == samples)
    assert dataset(frame, group_by="none").groups is None


def test_tight_classes_and_smooth_curves_are_not_replicates():
    rng, tight = np.random.default_rng(0), genes(rows=10)
    tight.iloc[:, :400] += np.outer(tight.label, rng.normal(0, 20, 400))
    curves = genes()
    curves.iloc[:, :400] = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 400))
    assert dataset(tight).groups is None
    assert dataset(curves).groups is None


@pytest.mark.parametrize("sentinel", ["-999", "999", "9999", "31.12.9999", "01.01.1900"])
def test_a_sentinel_gets_a_warning_whose_advice_works(sentinel):
    rng, frame = np.random.default_rng(0), noise()
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 900, 300), "D")
    usual = days.strftime("%d.%m.%Y") if "." in sentinel else rng.normal(600, 50, 300).round(1).astype(str)
    assert "sentinel" not in found(frame.assign(x=usual))
    frame["x"] = np.where((frame.label == "bad") & (frame.x0 > 0), sentinel, usual)
    assert f"--special 'x={sentinel}', or the same to --na" in found(frame)["sentinel"].message
    assert "sentinel" not in found(frame, na=f"x={sentinel}")
    assert "sentinel" not in found(frame, special=f"x={sentinel}")
    model = fsclf.train("logistic", frame, special=f"x={sentinel}")
    assert model.columns.specials == {"x": (sentinel,)}
    assert fsclf.predict(model, frame[frame.x == sentinel]).to_frame().p_bad.min() > 0.6


def test_a_table_with_genes_as_rows_gets_a_hint_and_once_turned_names_its_samples():
    frame = genes(rows=8).rename(index="S{}".format)
    matrix = frame.drop(columns="label").T.rename_axis("Geneid").reset_index()
    hint = fsclf.inspect(matrix)["findings"][0]
    assert (hint["kind"], hint["level"]) == ("genes_as_rows", "warning")
    sheet = frame.label.drop("S5").rename_axis("sample").reset_index()
    assert found(matrix, labels=sheet)["blank_labels"].message.endswith("sample 'S5'")


def test_shuffled_ids_that_were_issued_in_class_order_stop_the_run_and_an_amount_does_not():
    rng = np.random.default_rng(0)
    ids = noise().assign(ref=np.sort(rng.choice(10**6, 300, replace=False))).sample(frac=1, random_state=0)
    with pytest.raises(fsclf.DataError, match=r"'ref'.*--drop.*--use"):
        dataset(ids)
    assert "ref" in dataset(ids, use="ref").columns.names
    assert "ref" in dataset(ids[:100]).columns.names
    amounts = noise().assign(cents=np.sort(rng.lognormal(14, 0.7, 300).round())).sample(frac=1, random_state=0)
    assert "cents" in dataset(amounts).columns.names


def test_99_is_a_sentinel_beside_a_flag_but_not_beside_70_and_80():
    assert "sentinel" in found(noise().assign(smokes=[0, 1, 99] * 100))
    assert "sentinel" not in found(noise().assign(ltv=[70, 80, 99] * 100))
