"""Count the false discoveries of `genefill test` on whole studies, with default settings and no row left out.

Usage: python3 false_discoveries.py GENEFILL STUDIES_DIR [SEED...]
Null designs put real samples into random groups, so every discovery is false. Spike-ins run with all their groups.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

MAX_FEATURE_COUNT = 2000
# Study: the group whose samples are used, or None for all.
NULL_STUDIES = {"csf": None, "froehlich": "LE_1-25", "arabidopsis": "study"}
SPIKE_IN_BASELINES = {"ionstar": "a", "cptac": "B", "staes": "ratio02", "froehlich": "LE_1-25"}
# The number of groups, the samples in each, and what is done to the matrix.
NULL_DESIGNS = ["2x3", "2x10", "4x3", "7x3", "20x3", "2x10.outlier", "2x10.two-studies", "2x25.two-studies"]
# Each of two merged studies lacks this fraction of the features.
LOST_FRACTION = 0.15


def read_study(directory: Path, study: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the matrix and each sample's group."""
    matrix = pd.read_csv(directory / f"{study}.tsv.gz", sep="\t", index_col=0)
    sheet = pd.read_csv(directory / f"{study}.samples.tsv", sep="\t", index_col=0)
    return matrix, sheet.loc[matrix.columns, "group"].astype(str).to_numpy()


def run_test(genefill: str, values: np.ndarray, groups: np.ndarray, baseline: str) -> pd.DataFrame:
    """Run the command line; return its results, with the row index as `id`."""
    matrix = pd.DataFrame(values).rename(index="f{}".format, columns="s{}".format).rename_axis("id")
    with tempfile.TemporaryDirectory() as directory:
        source, sheet, target = (Path(directory) / name for name in ("in.tsv", "samples.tsv", "out.tsv"))
        matrix.to_csv(source, sep="\t", na_rep="NA")
        pd.DataFrame({"sample": matrix.columns, "group": groups}).to_csv(sheet, sep="\t", index=False)
        subprocess.check_call(
            [genefill, "test", source, "--sample-sheet", sheet, "--baseline", baseline, "-qo", target]
        )
        return pd.read_csv(target, sep="\t", converters={"id": lambda text: int(text[1:])})


def build_null(values: np.ndarray, design: str, seed: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Return a matrix and random groups, or None if there are too few samples for the design."""
    group_count, group_size = map(int, design.split(".")[0].split("x"))
    if group_count * group_size > values.shape[1]:
        return None
    random = np.random.RandomState(seed)
    rows = np.sort(random.permutation(len(values))[:MAX_FEATURE_COUNT])
    values = values[np.ix_(rows, random.permutation(values.shape[1])[: group_count * group_size])]
    groups = np.repeat(np.arange(group_count), group_size)
    if design.endswith("outlier"):
        values[random.randint(len(values)), random.randint(values.shape[1])] = -999
    if design.endswith("two-studies"):
        # Each group has four fifths of its samples from one study. The sheet does not say so.
        studies = (groups + (np.arange(len(groups)) % 5 == 0)) % 2
        is_lost = random.random_sample(len(values)) < 2 * LOST_FRACTION
        values[np.where(is_lost, random.randint(2, size=len(values)), -1)[:, None] == studies] = np.nan
    return values, np.char.add("g", groups.astype(str))


def score_nulls(genefill: str, directory: Path, seeds: list[int]) -> None:
    """Print, by design, the discoveries for each contrast and the rate of p < 0.01 among incomplete features."""
    rows = []
    for study, group in NULL_STUDIES.items():
        matrix, groups = read_study(directory, study)
        values = matrix.to_numpy(float)[:, slice(None) if group is None else groups == group]
        for design in NULL_DESIGNS:
            for case in filter(None, (build_null(values, design, seed) for seed in seeds)):
                results = run_test(genefill, *case, "g0").dropna(subset="p_value")
                is_incomplete = np.isnan(case[0]).any(axis=1)[results.id]
                discovery_count = (results.q_value <= 0.05).groupby(results.contrast).sum().mean()
                rows.append((design, discovery_count, (results.p_value[is_incomplete] < 0.01).mean()))
    table = pd.DataFrame(rows, columns=["design", "discoveries", "p_under_0.01"])
    print(table.groupby("design", sort=False).mean().round(3).to_string(), "\n")


def score_spike_ins(genefill: str, directory: Path) -> None:
    """Print each study's true and false discoveries over all its contrasts."""
    for study, baseline in SPIKE_IN_BASELINES.items():
        matrix, groups = read_study(directory, study)
        is_spiked = (pd.read_csv(directory / f"{study}.features.tsv.gz", sep="\t").species != "background").to_numpy()
        results = run_test(genefill, matrix.to_numpy(float), groups, baseline)
        is_true = is_spiked[results.id[results.q_value <= 0.05]]
        print(f"{study:10} {is_true.sum():5} true {(~is_true).sum():4} false")


if __name__ == "__main__":
    score_nulls(sys.argv[1], Path(sys.argv[2]), [int(seed) for seed in sys.argv[3:]] or [1, 2, 3, 4, 5])
    score_spike_ins(sys.argv[1], Path(sys.argv[2]))
