"""The largest tables, and two runs at once.

python benchmarks/scale.py
"""

from collections.abc import Iterator

from harness import FSCLF, generated, save, scratch, show, timed

JOBS = {
    (1_000, 60_000): ["select fcbf"],
    (1_000_000, 100): ["select fcbf", "train bo-xgboost"],
    (150_000, 20): ["train svm", "train kpca+svm", "train stacking", "train xgboost"],
}


def measured() -> Iterator[list[str]]:
    for (rows, features), jobs in JOBS.items():
        save(generated(rows, features), "table.csv")
        for job in jobs:
            run = timed(f"{FSCLF} {job} table.csv -o out")
            share = run.mebibytes / (rows * features * 8 / 2**20)
            yield [
                f"`{job}`",
                f"{rows:,} x {features:,}",
                f"{run.seconds:.1f}",
                f"{run.mebibytes:,.0f}",
                f"{share:.1f}",
            ]
    both = timed(f"{FSCLF} train xgboost table.csv -o one & {FSCLF} train xgboost table.csv -o two && wait $!")
    yield ["two of the last at once", "", f"{both.seconds:.1f}", "", ""]


if __name__ == "__main__":
    with scratch():
        show("Large tables", ["job", "table", "seconds", "peak MiB", "times the table as doubles"], measured())
