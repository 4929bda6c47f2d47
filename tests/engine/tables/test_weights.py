import pytest

import fsclf
from made_up import dataset, planted


def test_the_weights_are_read_and_are_no_feature():
    data = dataset("x,w,class\n1,2,a\n2,0.5,b\n3,1,a\n4,3,b\n5,,\n", weight="w")
    assert data.weights.tolist() == [2, 0.5, 1, 3]
    assert data.columns.names == ("x",)


@pytest.mark.parametrize("cell", ["", "-1", "heavy", "inf"])
def test_a_weight_that_is_blank_or_negative_is_an_error(cell):
    with pytest.raises(fsclf.DataError, match="line 3, column 'w': a weight is a number of 0 or more"):
        dataset(f"x,w,class\n1,2,a\n2,{cell},b\n3,1,a\n4,3,b\n", weight="w")


def test_the_weights_travel_through_a_split_and_a_model_into_predictions():
    train, test = fsclf.split(planted().assign(w=2), weight="w")
    scored = fsclf.read(fsclf.predict(fsclf.train("logistic", train), test))
    assert scored.roles.weight == "w"
    assert "w" in scored.names
