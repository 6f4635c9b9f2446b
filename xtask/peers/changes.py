"""Score `genefill test` on spike-in experiments, whose gaps are real and whose true changes are known.

Usage: python3 changes.py GENEFILL STUDIES_DIR [CASE...]
STUDIES_DIR holds each study as NAME.tsv.gz, NAME.samples.tsv and NAME.features.tsv.gz.
genefill gets each matrix as it was measured, and normalises it by its default. The rivals in changes-rivals.tsv had
their samples centred on the features that are known to be unchanged. limma is timed in this run.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

RIVALS = Path(__file__).resolve().parent / "changes-rivals.tsv"

# The seconds of limma's fit and test on a matrix whose first half is one group.
LIMMA = """x <- as.matrix(read.delim(commandArgs(TRUE), row.names = 1)); library(limma)
cat(system.time(eBayes(lmFit(x, cbind(1, rep(0:1, each = ncol(x) / 2))), trend = TRUE))[[3]])"""

# Case: study, baseline group, other group, and the samples taken from each.
CASES = {
    "astral": ("astral", "A", "B", 3),
    "cox": ("cox", "L", "H", 3),
    "cptac": ("cptac", "B", "C", 9),
    "feng-dda": ("feng-dda", "A", "B", 3),
    "feng-dia": ("feng-dia", "A", "B", 3),
    "froehlich.8": ("froehlich", "LE_1-25", "LE_1-12", 8),
    "froehlich.23": ("froehlich", "LE_1-25", "LE_1-12", 23),
    "hye124": ("hye124", "A", "B", 3),
    "ionstar.2x": ("ionstar", "a", "c", 4),
    "ionstar.3x": ("ionstar", "a", "e", 4),
    "jumel": ("jumel", "A", "B", 4),
    "puyvelde-dda": ("puyvelde-dda", "A", "B", 3),
    "puyvelde-dia": ("puyvelde-dia", "A", "B", 3),
    "staes": ("staes", "ratio02", "ratio08", 3),
}


def build(
    study: str, baseline: str, other: str, size: int, folder: Path
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Return the matrix, the sample sheet and the true log2 changes."""
    matrix = pd.read_csv(folder / f"{study}.tsv.gz", sep="\t", index_col=0)
    sheet = pd.read_csv(folder / f"{study}.samples.tsv", sep="\t", index_col=0, dtype={"group": str})
    species = pd.read_csv(folder / f"{study}.features.tsv.gz", sep="\t")["species"].to_numpy()
    sheet = pd.concat([sheet[sheet.group == group][:size] for group in (baseline, other)])
    truth = np.zeros(len(matrix))
    for name in set(species) - {"background"}:
        truth[species == name] = np.log2(sheet[f"amount_{name}"].iloc[-1] / sheet[f"amount_{name}"].iloc[0])
    kept = (matrix[sheet.index].notna().sum(axis=1) >= 2).to_numpy()
    matrix, truth = matrix.loc[kept, sheet.index], truth[kept]
    matrix = pd.DataFrame(matrix.to_numpy().round(4)).rename(index="f{}".format, columns="s{}".format)
    groups = pd.DataFrame({"sample": matrix.columns, "group": ["A"] * size + ["B"] * size})
    return matrix.rename_axis("id"), groups, truth


def measure(change: np.ndarray, p: np.ndarray, truth: np.ndarray, has_gap: np.ndarray) -> dict[str, float]:
    """A call is right if the feature was spiked and its sign is right.

    recall: share of the true changes ranked above a false share of 1, 2, ... 10%, averaged.
    power, false_share: of the calls at q <= 0.05.
    gap_error: mean absolute error of the log2 change, over the features with a gap that got one.
    """
    tested = np.flatnonzero(np.isfinite(p) & np.isfinite(change))
    order = tested[np.argsort(p[tested], kind="stable")]
    right = (truth[order] != 0) & (np.sign(change[order]) == np.sign(truth[order]))
    found, spiked = np.cumsum(right), np.count_nonzero(truth)
    false_shares = 1 - found / np.arange(1, len(order) + 1)
    called = false_discovery_control(p[order]) <= 0.05
    return {
        "recall": np.mean([found[false_shares <= share / 100].max(initial=0) for share in range(1, 11)]) / spiked,
        "power": np.sum(called & right) / spiked,
        "false_share": np.sum(called & ~right) / max(called.sum(), 1),
        "gap_error": np.nanmean(np.abs(change - truth)[has_gap]),
    }


def test(genefill: str, matrix: pd.DataFrame, groups: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, float]]:
    """Run the command line; return its table, and its seconds from file to file beside limma's in memory."""
    with tempfile.TemporaryDirectory() as folder:
        source, sheet, target = (Path(folder) / name for name in ("in.tsv", "samples.tsv", "out.tsv"))
        matrix.to_csv(source, sep="\t", na_rep="NA")
        groups.to_csv(sheet, sep="\t", index=False)
        start = time.perf_counter()
        subprocess.check_call([genefill, "test", source, "--sample-sheet", sheet, "-qo", target])
        seconds = time.perf_counter() - start
        limma = subprocess.run(["Rscript", "-e", LIMMA.replace("\n", ";"), source], capture_output=True, check=True)
        return pd.read_csv(target, sep="\t"), {"seconds": seconds, "limma_seconds": float(limma.stdout)}


def main() -> None:
    """Print the figures of genefill and the rivals, by case and on average."""
    chosen = sys.argv[3:] or list(CASES)
    rows = []
    for case in chosen:
        matrix, groups, truth = build(*CASES[case], Path(sys.argv[2]))
        found, times = test(sys.argv[1], matrix, groups)
        has_gap = matrix.isna().any(axis=1).to_numpy()
        figures = measure(found.log2_fold_change.to_numpy(), found.p_value.to_numpy(), truth, has_gap)
        rows.append({"method": "genefill test", "case": case, **figures, **times})
    others = pd.read_csv(RIVALS, sep="\t")
    table = pd.concat([pd.DataFrame(rows), others[others.case.isin(chosen)]]).set_index(["method", "case"])
    print(table["recall"].unstack("method").round(3).to_string(), "\n")
    print(table.loc["genefill test"].round(3).to_string(), "\n")
    print(table.groupby("method").mean().round(3).to_string())


if __name__ == "__main__":
    main()
