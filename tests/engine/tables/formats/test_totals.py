import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fsclf
from fsclf.tables.formats import delimited
from made_up import table


def loans(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    amounts = {"income": rng.integers(1000, 9000, rows), "debt": rng.normal(2000, 500, rows).round(2)}
    return pd.DataFrame({"loan": [f"L{at}" for at in range(rows)], **amounts, "class": rng.integers(0, 2, rows)})


BODY = loans().to_csv(index=False)
SUMS = "{:.0f},{:.0f},{:.0f}".format(*loans().iloc[:, 1:].sum())
MEANS = "{:.0f},{:.1f},{:.2f}".format(*loans().iloc[:, 1:].mean())
FOOTERS = {
    "total": f"Total,{SUMS}\n",
    "any word": f"Yhteensä,{SUMS}\n",
    "no word": f"\n,{SUMS}\n",
    "one column": f"Grand Total,{loans().income.sum()},,\n",
    "total and mean": f"Sum,{SUMS}\nAverage,{MEANS}\n",
    "of more rows than are left": "Total,9999999,8888888,\n",
    "short notes": "\n\nTotal amount funded: 1,234\nEnd\n",
    "padded note": ",,,\nSource: the bank's own records,,,\n",
    "sqlcmd": "(60 rows affected)\n",
    "total and note": f"Total,{SUMS}\n\nPrinted on Monday\n",
}


@pytest.mark.parametrize("part", [1 << 20, 400, 50], ids=["one part", "held parts", "streamed"])
@pytest.mark.parametrize("footer", FOOTERS.values(), ids=FOOTERS)
def test_what_follows_a_table_is_passed_over(footer, part, monkeypatch, caplog):
    monkeypatch.setattr(delimited, "PART_CHARACTERS", part)
    monkeypatch.setattr(delimited, "PARTS_HELD", 3)
    assert table(BODY + footer).whole().text == table(BODY).whole().text
    assert "passed over" in caplog.text


def test_a_total_on_top_and_subtotals_are_passed_over():
    header, *rows = BODY.splitlines(keepends=True)
    assert len(table("".join([header, f"All,{SUMS}\n", *rows])).lines()) == 60
    sections = [
        "".join(rows[at : at + 20]) + "Region total,{},{},{}\n".format(*loans().iloc[at : at + 20, 1:].sum())
        for at in (0, 20, 40)
    ]
    assert table("".join([header, *sections, f"Total,{SUMS}\n"])).whole().text == table(BODY).whole().text


def test_a_total_is_neither_a_class_nor_scored():
    text = (BODY + FOOTERS["total"]).encode()
    model = fsclf.train("logistic", io.BytesIO(text))
    assert (model.classes, len(model.predict_proba(io.BytesIO(text)))) == (("0", "1"), 60)


@pytest.mark.parametrize("row", ["Total,5000,2100,1\n", "Average,8000,900,0\n", "L60,90000,70000,1\n", "L60,,,\n"])
def test_a_row_that_only_resembles_a_total_is_kept(row):
    assert len(table(BODY + row).lines()) == 61


def test_no_row_of_small_random_tables_is_taken_for_a_total():
    rng = np.random.default_rng(0)
    for _ in range(150):
        values = rng.poisson(rng.choice([0.3, 3, 300]), (rng.integers(4, 50), rng.integers(2, 5)))
        text = pd.DataFrame(values + rng.integers(0, 2)).add_prefix("x").to_csv(index=False)
        assert len(table(text).lines()) == len(values), text


@pytest.mark.parametrize("ending", ["L60", "L60,4000\n"])
def test_a_row_that_was_cut_is_no_note(ending):
    with pytest.raises(fsclf.DataError, match="line 62"):
        table(BODY + ending).whole()


def test_a_sheet_has_its_merged_cells_filled_and_its_total_passed_over(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Visits"], ["patient", "a", "b"], ["P1", 10, 1], [None, 20, 2], ["P2", 30, 3], [None, 40, 4]]
    for row in [*rows, ["Total", 100, 10]]:
        book.active.append(row)
    for cells in ("A1:C1", "A3:A4", "A5:A6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    assert fsclf.read(tmp_path / "book.xlsx").text(["patient"])["patient"].to_pylist() == ["P1", "P1", "P2", "P2"]
