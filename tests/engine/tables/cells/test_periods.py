import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.tables.cells.periods import are_dates, date_order, order_periods, to_days

DAYS = pd.date_range("1998-11-03", "2003-02-01", freq="17D")
MONTH_ENDS = pd.date_range("2016-01-31", periods=24, freq="ME")
MONTH_STARTS = pd.date_range("2010-01-01", periods=30, freq="MS")
STYLES = ["%Y-%m-%d", "%Y%m%d", "%d%m%Y", "%m%d%Y", "%y%m%d", "%y-%m-%d", "%d/%m/%y", "%m/%d/%Y", "%d%b%Y", "%B %d, %Y"]


def since_1970(dates):
    return (dates - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)


@pytest.mark.parametrize("dates", [DAYS, MONTH_ENDS, MONTH_STARTS], ids=["days", "ends", "starts"])
@pytest.mark.parametrize("style", STYLES)
def test_every_spelling_of_a_day_gives_that_day(dates, style):
    cells = list(dates.strftime(style))
    assert are_dates(cells)
    np.testing.assert_array_equal(to_days(cells, "t"), since_1970(dates))
    np.testing.assert_array_equal(order_periods(cells, "t"), np.arange(len(dates)))


@pytest.mark.parametrize("style", ["%b-%y", "%b-%Y", "%Ym%-m", "%Y%m", "%m%Y", "%m/%Y", "%Y-%m", "%-d%m%Y"])
def test_a_month_gives_its_first_day(style):
    np.testing.assert_array_equal(to_days(list(MONTH_STARTS.strftime(style)), "t"), since_1970(MONTH_STARTS))


def test_quarters_times_of_day_and_blanks():
    cells = ["1970Q2", "1970-01-02T12:00:00+06:00", "2 Jan 1970 6:00 PM", "NA", "FY1971", "Fri, 02 Jan 1970"]
    np.testing.assert_array_equal(to_days(cells, "t"), [90, 1.25, 1.75, np.nan, 365, 1])


def test_one_new_row_is_read_as_the_training_rows_were():
    for style, month in {"%d/%m/%Y": "2019-04-03", "%m/%d/%Y": "2019-03-04"}.items():
        order = date_order(list(DAYS.strftime(style)), "t")
        assert to_days(["03/04/2019"], "t", order) == to_days([month], "t", order)
    with pytest.raises(fsclf.DataError, match="not month, day, year"):
        to_days(["31/12/2019"], "t", order)


@pytest.mark.parametrize("cells", [["01/02/2018", "02/01/2018"], ["16-04-17", "17-03-16"], ["13/01/18", "01/13/2018"]])
def test_dates_that_could_sort_either_way_are_refused(cells):
    with pytest.raises(fsclf.DataError, match="ambiguous"):
        to_days(cells, "t")


@pytest.mark.parametrize("cells", [["2018", "2019"], ["1.5", "2018.3"], ["May", "June"], ["42370"], ["1.2.3"], [""]])
def test_numbers_and_words_are_not_dates(cells):
    assert not are_dates(cells)


def test_a_year_and_a_week_sort_as_numbers_though_they_could_be_dates():
    assert order_periods(["201001", "201052", "201101", "201150"], "t").tolist() == [0, 1, 2, 3]
