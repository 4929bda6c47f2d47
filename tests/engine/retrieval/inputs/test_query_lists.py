import io
from pathlib import Path

import pytest

from fsclf import DataError
from fsclf.retrieval.inputs.query_lists import read_queries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", 'a cat, asleep\n\n  the "big" one \n'),
        ("list.txt", '\ufeffa cat, asleep\r\nthe "big" one'),
        ("list.csv", 'a cat, asleep\rthe "big" one\r'),
        ("table.txt", 'Caption\n"a cat, asleep"\n"the ""big"" one"\n'),
        ("table.csv", 'id;caption\n1;a cat, asleep\n2;"the ""big"" one"\n'),
    ],
)
def test_lists_and_tables_from_files_and_streams(name, content):
    Path(name).write_bytes(content.encode())
    for source in (name, io.BytesIO(content.encode())):
        assert [(row.row, row.text) for row in read_queries(source).rows] == [
            (1, "a cat, asleep"),
            (2, 'the "big" one'),
        ]


def test_a_line_may_name_a_photo():
    assert [(row.image, row.text) for row in read_queries(io.BytesIO(b"cat\na/b.JPG")).rows] == [
        ("", "cat"),
        ("a/b.JPG", ""),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\n \n", "no queries"), (b"caf\xe9", "--encoding"), (b"id,words\n1,cat\n", "no column 'caption'")],
)
def test_files_that_cannot_serve(content, message):
    Path("queries.csv").write_bytes(content)
    with pytest.raises(DataError, match=message):
        read_queries("queries.csv")
