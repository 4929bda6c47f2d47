import json
from pathlib import Path

import pytest

from engine.retrieval import tiny
from fsclf import DataError
from fsclf.retrieval.inputs import captions

PAIRS = [("b.jpg", "A dog, running #1"), ("a.jpg", "Un café"), ("b.jpg", "A dog")]
COCO = {
    "images": [{"id": 7, "file_name": "a.jpg"}, {"id": 9, "file_name": "b.jpg"}],
    "annotations": [{"image_id": {"a.jpg": 7, "b.jpg": 9}[image], "caption": f"{text} \n"} for image, text in PAIRS],
}
FORMS = {
    "table.csv": "Image;Caption\n" + "".join(f"{image};{text}\n" for image, text in PAIRS),
    "coco.json": json.dumps(COCO),
    "Flickr8k.txt": "".join(f"{image}#{at}\t{text}\n" for at, (image, text) in enumerate(PAIRS)),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_the_three_forms_read_alike(name, encoding, newline):
    Path(name).write_text(FORMS[name], encoding, newline=newline)
    assert [(row.image, row.text) for row in captions.read(name).rows] == PAIRS


def test_labels_and_splits_ignore_case_and_spaces():
    Path("c.csv").write_text("image,caption,label,split\na.jpg,x,Dog | cat, Validation\nb.jpg,y,NA,train\n")
    [row] = captions.read("c.csv").only("val").rows
    assert row.labels == ("cat", "dog")
    assert captions.read("c.csv").rows[1].labels == ()
    with pytest.raises(DataError, match="no split 'trian'; did you mean 'train'"):
        captions.read("c.csv").only("trian")


@pytest.mark.parametrize("folder", [".", "images"])
def test_images_are_found_beside_the_table_and_a_missing_one_is_named(folder):
    Path("c.csv").write_text(FORMS["table.csv"])
    tiny.album(Path(folder), ["b.jpg"])
    table = captions.read("c.csv").located(None)
    assert Path(table.rows[0].image).samefile(Path(folder, "b.jpg"))
    with pytest.raises(DataError, match=r"c.csv, line 3: there is no image .*a.jpg; .* --images DIR"):
        table.require_images()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", b"image,captions\na.jpg,x\n", "no column 'caption'"),
        ("c.csv", b"image,caption\n", "no captions"),
        ("c.csv", b"image,caption\na.jpg,x\nb.jpg, \n", "line 3: the caption is blank"),
        ("c.json", b'{"images": [', "not valid JSON"),
        ("c.json", b'{"images": [], "annotations": [{"image_id": 1, "bbox": []}]}', "not a COCO captions file"),
        ("c.json", b'{"images": [], "annotations": [{"image_id": 1, "caption": "x"}]}', "annotation 1"),
        ("c.token", b"a.jpg#0\tx\nb.jpg y\n", "line 2: expected"),
        ("c.token", b"a.jpg#0\tcaf\xe9\n", "--encoding"),
    ],
)
def test_files_that_cannot_serve(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(DataError, match=message):
        captions.read(name)
