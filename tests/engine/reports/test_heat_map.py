from made_up import messy, planted


def draw(cli, tmp_path, recipe, frame, name="map.svg"):
    finished = cli("select", recipe, "--plot", tmp_path / name, stdin=frame.to_csv(index=False))
    assert finished.status == 0, finished.err
    return (tmp_path / name).read_text()


def test_the_map_names_the_classes_and_the_numeric_features(cli, tmp_path):
    picture = draw(cli, tmp_path, "anova", messy(classes=3).rename(columns={"x0": "$a<b$"}))
    assert all(f">{text}<" in picture for text in ("c0 (40)", "c2 (40)", "x1", "$a&lt;b$"))
    assert "7 of the 8 features" in picture
    assert ">colour<" not in picture


def test_a_long_list_is_cut_and_an_empty_one_says_so(cli, tmp_path):
    assert "100 of the 120 features" in draw(cli, tmp_path, "anova:top=120", planted(20, 150))
    assert "kept no numeric feature" in draw(cli, tmp_path, "anova:fdr=0.001", planted(strength=0))


def test_another_kind_of_file_is_refused(cli, tmp_path):
    assert cli("select", "anova", "--plot", tmp_path / "map.pdf", stdin=planted().to_csv(index=False)).status == 2
