import subprocess
import sys

import pytest

OPTIONAL = "try:\n    import pandas\nexcept ImportError:\n    pandas = None\n"


@pytest.mark.parametrize("library", ["xgboost", "sklearn"])
@pytest.mark.parametrize(
    ("compat", "gets_pandas"),
    [(OPTIONAL, False), ("import pandas", True), (OPTIONAL + "Frame = pandas.DataFrame", True)],
    ids=["optional", "required", "used while loading"],
)
def test_a_library_gets_a_hidden_package_if_it_needs_it(tmp_path, library, compat, gets_pandas):
    (tmp_path / "pandas.py").write_text("DataFrame = dict")
    (tmp_path / library).mkdir()
    (tmp_path / library / "__init__.py").write_text("from . import core, compat\nassert core")
    (tmp_path / library / "core.py").touch()
    (tmp_path / library / "compat.py").write_text(compat)
    script = f"""if True:
        from fsclf_cli import imports
        imports.skip_optional_packages()
        import {library}
        print({library}.compat.pandas is not None)
        import pandas
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (str(gets_pandas), "")
