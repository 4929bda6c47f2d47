"""What an editor shows of the library is what it has."""

import ast
import inspect
from pathlib import Path

import pytest

import fsclf

FUNCTIONS = [name for name in fsclf.__all__ if inspect.isfunction(getattr(fsclf, name))]


def test_the_names_that_editors_see_are_those_that_load():
    imports = [
        node for node in ast.walk(ast.parse(Path(fsclf.__file__).read_text())) if isinstance(node, ast.ImportFrom)
    ]
    seen = {
        alias.asname: node.module.removeprefix("fsclf.") for node in imports for alias in node.names if alias.asname
    }
    assert seen == fsclf._HOMES


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_typed_keywords_a_typed_result_and_a_docstring(name):
    function = getattr(fsclf, name)
    signature = inspect.signature(function)
    annotations = [signature.return_annotation, *(parameter.annotation for parameter in signature.parameters.values())]
    assert function.__doc__
    assert not [each for each in annotations if each is signature.empty or str(each) in ("typing.Any", "Any")]
