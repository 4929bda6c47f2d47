import base64
import csv
import io
import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest
from PIL import Image

import fsclf
from engine.retrieval import cameras, tiny
from fsclf_cli.block_pictures import draw
from fsclf_cli.thumbnails import illustrated

TRICKY = ["=1+1 red", "<script>blue</script>", "green \x1b[2J"]


@pytest.fixture
def indexed(cli, siglip):
    tiny.album(Path("photos"), ["1.png", "two\nlines.png", '"><b>.png'])
    with open("captions.csv", "w", newline="") as file:
        csv.writer(file).writerows([("image", "caption"), *(("photos/1.png", text) for text in TRICKY)])
    done = cli("index", "photos", "captions.csv", "--encoder", siglip)
    assert (done.status, done.out, done.err) == (0, "", "")


def rows(done):
    assert done.status == 0, done.err
    return list(csv.DictReader(io.StringIO(done.out)))


def test_results_are_csv_or_bare_paths(cli, indexed):
    found = rows(cli("search", "--image", "photos/1.png"))
    assert found[0] == {"rank": "1", "score": "1.000000", "item": "photos/1.png"}
    assert cli("search", "--image", "photos/1.png", "-0").out == "".join(f"{row['item']}\0" for row in found)
    assert cli("search", "--image", "photos/1.png", "--paths", "--top", "1").out == "photos/1.png\n"


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_a_caption_is_never_a_formula(cli, indexed, name, delimiter):
    cli("search", "--text", "red", "--in", "captions", "-o", name)
    items = {row["item"] for row in csv.DictReader(Path(name).read_text().splitlines(), delimiter=delimiter)}
    assert items == {"'=1+1 red", *TRICKY[1:]}


def test_a_weighted_query_photo_is_not_overwritten(cli, indexed):
    Path("query.png").write_bytes(photo := Path("photos/1.png").read_bytes())
    assert cli("search", "--image", "0.3:query.png", "--html", "query.png").status == 2
    assert Path("query.png").read_bytes() == photo


@pytest.mark.parametrize("among", ["images", "captions"])
def test_the_contact_sheet_holds_pictures_and_inert_text(cli, indexed, among):
    cli("search", "--text", "</title><i>red", "--in", among, "--html", "sheet.html")
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(Path("sheet.html").read_text())
    assert {"script", "b", "i"}.isdisjoint(tag for tag, _ in tags)
    pictures = [base64.b64decode(attributes["src"].partition(",")[2]) for tag, attributes in tags if tag == "img"]
    assert [Image.open(io.BytesIO(picture)).size for picture in pictures] == [(48, 48)] * 3


@pytest.mark.parametrize(("terminal", "pattern"), [("xterm-kitty", r"m=\d;(.*?)\x1b\\"), ("iTerm.app", r":(.*?)\a")])
def test_thumbnails_follow_the_terminals_protocol(indexed, monkeypatch, terminal, pattern):
    monkeypatch.setattr(os, "environ", {**os.environ, "TERM": terminal, "TERM_PROGRAM": terminal})
    os.environ.pop("TMUX", None)
    _, line, picture = illustrated("header\nfirst", fsclf.search(image="photos/1.png", top=1), "auto")
    assert line == "first\n"
    assert Image.open(io.BytesIO(base64.b64decode("".join(re.findall(pattern, picture))))).size == (48, 48)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["search"], 2, "the query is empty"),
        (["search", "--text", "red", "--index", "none"], 1, "make one with `fsclf index FOLDER`"),
        (["search", "--image", "none.jpg"], 1, "none.jpg: No such file"),
        (["search", "--text", "red", "--queries", "captions.csv"], 2, "does not go with"),
        (["search", "--text", "red", "-o", "fsclf.index"], 2, "would overwrite an index"),
        (["search", "photos/1.png"], 2, "put --image before it"),
        (["search", "--text", "2:photos/1.png"], 2, "put --image before it"),
        (["search", "red", "photos/"], 2, "put --under before it"),
        (["search", "red", "--index", "photos"], 1, "such as photos/fsclf.index"),
        (["search", "red", "--html", "photos/1.png"], 2, "would be overwritten"),
        (["search", "--duplicates", "--paths"], 2, "does not go with --paths"),
        (["search", "red", "--tag", "a", "--tag", "b"], 2, "does not go with words"),
        (["index", "photos", "--include", "x"], 2, "undoes an --exclude"),
        (["index", "photos", "--split", "test"], 2, "for a captions table"),
        (["index", "photos", "--index", "photos"], 1, "takes a file"),
    ],
)
def test_mistakes_get_one_line(cli, indexed, arguments, status, message):
    done = cli(*arguments)
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1)
    assert message in done.err


def test_a_missing_extra_says_how_to_install_it(cli, indexed, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for arguments in (["index", "photos"], ["search", "--text", "red"]):
        assert "pip install '.[search]'" in cli(*arguments).err


def test_bulk_queries_may_be_captions_alone(cli, indexed):
    Path("queries.csv").write_text("caption\nred\nblue\n")
    found = rows(cli("search", "--queries", "queries.csv", "--top", "1"))
    assert [(row["query_id"], row["item"]) for row in found] == [
        ("1", fsclf.search("red")[0].item),
        ("2", fsclf.search("blue")[0].item),
    ]


def test_train_index_search_and_compare(cli, siglip, captioned):
    assert cli("train", f"siglip:encoder={siglip}+cca", str(captioned), "-o", "cca.joblib").status == 0
    for run, choice in (("plain.csv", ["--encoder", siglip]), ("cca.csv", ["--model", "cca.joblib"])):
        cli("index", str(captioned), "--split", "test", "--rebuild", *choice)
        cli("search", "--queries", str(captioned), "--split", "test", "-o", run)
    compare = ["evaluate", "plain.csv", "cca.csv", "--truth", str(captioned)]
    results = json.loads(cli(*compare, "--format", "json", "--plot", "curves.png").out)["results"]
    assert [(result["dataset"], result["direction"], result["gallery"]) for result in results] == [
        (run, *direction)
        for run in ("plain.csv", "cca.csv")
        for direction in (("text_to_image", 12), ("image_to_text", 24))
    ]
    assert results[2]["map"] > results[0]["map"] + 0.2
    assert Image.open("curves.png").width > 500
    assert float(rows(cli(*compare, "--format", "csv"))[0]["map"]) == pytest.approx(results[0]["map"])
    Path("wide.csv").write_text(captioned.read_text(), "utf-16")
    assert cli(*compare[:-1], "wide.csv", "--encoding", "utf-16").out == cli(*compare).out != ""
    assert cli(*compare, "--require", "map=0.8").status == 3
    assert "matcher" in cli("inspect", "fsclf.index").out


def test_exported_vectors_train_a_classifier(cli, siglip, captioned):
    cli("index", str(captioned), "--encoder", siglip, "--split", "train", "--export", "train.csv")
    exported = cli("index", str(captioned), "--split", "test", "--export", "-").out
    cli("train", "logistic", "train.csv", "-o", "model.joblib")
    predictions = rows(cli("predict", "model.joblib", stdin=exported))
    assert len(predictions) == 12
    assert sum(row["predicted"] == row["actual"] for row in predictions) >= 11

    cli("index", str(captioned), "--split", "test", "--export", "fast.csv", "--fast", "--rebuild", "--encoder", siglip)
    refused = cli("predict", "model.joblib", "fast.csv")
    assert (refused.status, "the model was trained on those of" in refused.err) == (1, True)


def test_an_export_holds_only_what_was_named_and_one_label_a_photo(cli, siglip):
    tiny.album(Path(), ["train/cat/1.png", "train/dog/2.png", "test/cat/3.png", "test/dog/4.png"])
    cli("index", "train", "--encoder", siglip)
    assert [row["id"] for row in rows(cli("index", "test", "--export", "-"))] == ["test/cat/3.png", "test/dog/4.png"]
    assert len(rows(cli("index", "--export", "-"))) == 4
    Path("captions.csv").write_text("image,caption,label\ntest/cat/3.png,red,cat|dog\n")
    refused = cli("index", "captions.csv", "--export", "table.csv")
    assert (refused.status, "several labels" in refused.err, Path("table.csv").exists()) == (1, True, False)


def test_bare_words_json_and_an_output_written_twice(cli, indexed):
    assert cli("search", "red", "picture").out == cli("search", "--text", "red picture").out != ""
    for _ in range(2):
        assert cli("search", "--image", "photos/1.png", "-o", "hits.json").status == 0
    assert json.loads(Path("hits.json").read_text())[0] == {
        "rank": 1,
        "score": pytest.approx(1),
        "item": "photos/1.png",
    }
    assert list(rows(cli("search", "--tag", "red", "--tag", "blue"))[0]) == ["id", "predicted", "p_red", "p_blue"]


def test_copying_hits_of_one_name_loses_none(cli, siglip):
    tiny.album(Path(), ["photos/a/1.png", "photos/b/1.png", "picked/1.png"])
    originals = {path.read_bytes() for path in Path().rglob("1.png")}
    cli("index", "photos", "--encoder", siglip)
    for _ in range(2):
        cli("search", "red", "--copy-to", "picked")
    assert sorted(path.read_bytes() for path in Path("picked").iterdir()) == sorted(originals)


@pytest.mark.parametrize("query", ["red", "--duplicates"])
def test_the_contact_sheet_links_dates_and_groups(cli, siglip, query):
    cameras.shoot("photos/a #1?.jpg", cameras.scene(0), "2021:06:30 14:05:00", "<b>", "x")
    cameras.shoot("photos/copy.jpg", cameras.scene(0).resize((80, 60)), "2021:06:30 14:05:00")
    cameras.shoot("photos/other.jpg", cameras.scene(1))
    cli("index", "photos", "--encoder", siglip)
    Path("out").mkdir()
    assert cli("search", query, "--html", "out/sheet.html").status == 0
    page = Path("out/sheet.html").read_text()
    linked = {Path("out", unquote(link)).resolve(strict=True).name for link in re.findall('href="(.*?)"', page)}
    assert linked >= {"a #1?.jpg", "copy.jpg"}
    assert (page.count("<img"), "2021-06-30" in page, "<b>" in page) == (2, True, False)


def test_block_pictures_keep_an_edge_inside_a_character():
    picture = Image.new("RGB", (152, 112), "white")
    picture.paste("blue", (0, 53, 152, 112))
    lines = draw(picture)
    assert len(lines) == 14
    assert lines[6].count("38;2;0;0;255;48;2;255;255;255m▃") == 38


def fsclf_process(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fsclf_cli", *arguments], capture_output=True, **options
    )


def test_paths_come_on_standard_input(siglip):
    tiny.album(Path("photos"), ["1.png", "two\nlines.png", "left out.png"])
    fsclf_process("index", "--encoder", siglip, input=b"photos/1.png\0photos/notes.txt\0photos/two\nlines.png\0")
    assert {hit.item for hit in fsclf.search("red")} == {"photos/1.png", "photos/two\nlines.png"}


def test_a_query_imports_nothing_heavy_even_with_a_trained_model(resnet, captioned):
    pytest.importorskip("gensim")
    fsclf.index(captioned, model=fsclf.train(f"cae:encoder={resnet}:width=8:epochs=1", captioned))
    tiny.picture(0).save("new.png")
    done = fsclf_process("search", "--text", "red", "--image", "new.png", text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "onnxruntime" in imported
    assert imported.isdisjoint({"torch", "transformers", "huggingface_hub", "gensim", "pyarrow", "faiss"})


def test_an_unreachable_hub_says_what_to_do(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", "empty")
    done = fsclf_process("index", tiny.album(Path("photos"), ["1.png"]), text=True)
    assert done.returncode == 1
    assert re.search(r"error: .* cannot be fetched .* download it elsewhere", done.stderr)
    assert not Path("fsclf.index").exists()


def test_a_hit_that_has_gone_does_not_keep_the_others_from_being_copied(cli, indexed):
    best, *others = (Path(hit.item) for hit in fsclf.search("red"))
    best.unlink()
    done = cli("search", "red", "--copy-to", "picked")
    assert (done.status, "all but 1 of the hits" in done.err) == (1, True)
    assert set(os.listdir("picked")) == {photo.name for photo in others}


def test_indexing_below_another_index_says_so(cli, indexed, siglip, monkeypatch):
    monkeypatch.chdir("photos")
    assert "name it with --index" in cli("index", ".", "--encoder", siglip).err
    assert cli("index", ".").err == ""


@pytest.mark.parametrize("sources", [[], ["photos", "--rebuild"], ["photos", "--index", "new.index"]])
def test_a_new_pattern_that_matches_nothing_gets_one_warning(cli, indexed, siglip, sources):
    arguments = ["index", *sources, "--encoder", siglip, "--exclude", "1.png", "--exclude", "phot"]
    [warning] = cli(*arguments).err.splitlines()
    assert "'phot' matches nothing" in warning
    assert cli(*arguments).err == ""


def test_every_unreadable_photo_can_be_named_in_full(cli, indexed):
    broken = [f"photos/{'a long name ' * 6}{number}.jpg" for number in range(7)]
    for number, name in enumerate(broken):
        Path(name).write_text(str(number))
    messages = cli("index", "photos", "-v").err
    assert all(name in messages for name in broken)
