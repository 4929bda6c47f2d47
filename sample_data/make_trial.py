"""Generate trial/: a synthetic drug trial with gene expression. None of its patients or genes exists.

Six driver genes differ between the patients who respond and those who do not. Each has four followers, which differ
only because they track it. The trial is sequenced at unequal depths. A second cohort is measured on a microarray,
which has fewer genes, a compressed scale, and an offset for every probe.
"""

from pathlib import Path

import numpy as np
import pandas as pd

GENES, ON_THE_ARRAY = 600, 450
DRIVERS, FOLLOWERS = 6, 4
SEQUENCED, ARRAYED = 100, 60
EFFECT, SPREAD = 1.0, 0.7  # in log2 units

rng = np.random.default_rng(0)
signal = [f"DRV{driver + 1}" for driver in range(DRIVERS)]
signal += [f"FOL{driver + 1}{letter}" for driver in range(DRIVERS) for letter in "ABCD"[:FOLLOWERS]]
names = pd.Index(signal + [f"GENE{number + 1}" for number in range(GENES - len(signal))])
levels = rng.normal(7, 1.5, GENES)


def patients(count: int, prefix: str) -> tuple[pd.DataFrame, pd.Series]:
    """True log2 expression, and the response."""
    ids = pd.Index([f"{prefix}{number + 1:03}" for number in range(count)], name="sample_id")
    responds = rng.random(count) < 0.45
    deviations = rng.normal(0, SPREAD, (count, GENES))
    deviations[:, :DRIVERS] += np.outer(responds - 0.5, EFFECT * (-1) ** np.arange(DRIVERS))
    deviations[:, DRIVERS : len(signal)] += 0.7 * np.repeat(deviations[:, :DRIVERS], FOLLOWERS, axis=1)
    return pd.DataFrame(levels + deviations, ids, names), pd.Series(
        np.where(responds, "yes", "no"), ids, name="response"
    )


def feature_counts(expression: pd.DataFrame) -> pd.DataFrame:
    """Reads in the layout of featureCounts: a row for each gene, its place in the genome, and a column for each BAM."""
    depths = rng.lognormal(0, 0.4, (len(expression), 1))
    counts = pd.DataFrame(rng.poisson(2**expression * depths).T, names, expression.index + ".bam")
    lengths, starts = rng.integers(800, 6_000, GENES), 10_000 * np.arange(1, GENES + 1)
    places = {"Chr": "chr1", "Start": starts, "End": starts + lengths - 1, "Strand": "+", "Length": lengths}
    return pd.DataFrame(places, names).join(counts).rename_axis("Geneid")


def microarray(expression: pd.DataFrame) -> pd.DataFrame:
    probes = names[np.sort(rng.choice(GENES, ON_THE_ARRAY, replace=False))]
    offsets, noise = rng.normal(2, 0.4, ON_THE_ARRAY), rng.normal(0, 0.15, (len(expression), ON_THE_ARRAY))
    return (0.7 * expression[probes] + offsets + noise).round(2)


if __name__ == "__main__":
    folder = Path(__file__).parent / "trial"
    folder.mkdir(exist_ok=True)
    expression, response = patients(SEQUENCED, "T")
    feature_counts(expression).to_csv(folder / "featurecounts.txt", sep="\t")
    response.to_csv(folder / "samples.csv")

    expression, response = patients(ARRAYED, "V")
    intensities = microarray(expression)
    response.to_frame().join(intensities).to_csv(folder / "microarray.csv")
    intensities[:1].to_csv(folder / "one_patient.csv")
