"""The examples in the docs run, and the generated page is current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fsclf.learning.step import Context
from made_up import dataset, planted

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"


def examples(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE))


@pytest.fixture
def scratch(tmp_path, monkeypatch, samples):
    shutil.copytree(samples, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def run_tutorial(name):
    script = examples(f"tutorials/{name}.md", "sh")
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True)
    if done.returncode and "Hugging Face hub" in done.stderr:
        pytest.skip("the hub is unreachable")
    assert done.returncode == 0, done.stderr
    return done


def test_the_gene_tutorial(scratch):
    assert "refused with status 1" in run_tutorial("gene-signature").stdout


def test_the_credit_tutorial_with_its_job_for_cron(scratch):
    warnings = run_tutorial("credit-model").stderr.splitlines()
    assert all("122 rows" in warning for warning in warnings)  # the loans that are still running
    assert len(Path("scores.csv").read_text().splitlines()) == len(Path("test.csv").read_text().splitlines())
    assert "NOHIT" in Path("validation.html").read_text()


def test_the_credit_page(scratch):
    subprocess.run(["bash", "-euo", "pipefail", "-c", examples("credit.md", "sh")], check=True)
    assert '"applications"' in Path("card.sql").read_text()


def test_the_validation_page(scratch):
    subprocess.run(["bash", "-euo", "pipefail", "-c", examples("validation.md", "sh")], check=True)
    assert "The champion is champion.csv" in Path("validation.html").read_text()


@pytest.mark.parametrize("page", ["basics.md", "tables.md", "methods.md", "probabilities.md"])
def test_the_commands_of_a_page_succeed(scratch, page):
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", examples(page, "sh")], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_photo_tutorial(scratch):
    assert "car.jpg" in run_tutorial("photo-search").stdout.splitlines()[1]
    assert len(list(Path("picked").iterdir())) == 3


def test_the_python_page(scratch):
    exec(examples("python.md", "python"), names := {})
    assert names["evaluation"].results[0]["roc_auc"] > 0.7


def test_the_step_of_the_architecture_page():
    exec(examples("architecture.md", "python"), names := {"__name__": "__main__"})
    data = dataset(planted())
    assert (names["Centroids"]().fit(data, Context()).predict_proba(data.X).argmax(axis=1) == data.y).mean() > 0.9


def test_the_reference_is_current():
    generated = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    assert (DOCS / "reference.md").read_text() == generated + "\n", "run `make reference`"


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize(
    "page",
    [*sorted(ROOT.glob("*.md")), ROOT / "sample_data" / "README.md", *sorted(DOCS.rglob("*.md"))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())
    assert [link for link in links if not leads_somewhere(link, page)] == []
