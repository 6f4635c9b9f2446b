"""Score the default fill where gaps have a cause, against the best rival of each case.

Usage: python3 causes.py GENEFILL DATA_DIR [CASE...]
   or: python3 causes.py --write DATA_DIR OUT_DIR CASE   writes CASE.tsv and CASE.truth.tsv
DATA_DIR holds each matrix as NAME.tsv.gz, itself or in its folder `studies`.
The rivals' errors in causes-rivals.tsv were measured on the very same gaps.
"""

import sys
import tempfile
from pathlib import Path

import cases
import numpy as np
import pandas as pd
import scoreboard

RIVALS = Path(__file__).resolve().parent / "causes-rivals.tsv"


def read(name: str, folders: list[Path]) -> pd.DataFrame:
    path = next(folder / name for folder in folders if (folder / name).exists())
    return pd.read_csv(path, sep="\t", index_col=0)


def hide_own_limit(values: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Half of the features lose their own lowest 5 to 50%, as in targeted metabolomics."""
    shares = np.where(rng.random_sample(len(values)) < 0.5, rng.uniform(0.05, 0.5, len(values)), 0)
    return values < np.array([np.quantile(row, share) for row, share in zip(values, shares, strict=True)])[:, None]


def hide_uneven(values: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Each sample has its own noisy limit, at its 3 to 45% quantile."""
    limits = np.quantile(values, rng.uniform(0.03, 0.45, values.shape[1]))
    return values < rng.normal(limits, 0.1 * values.std(), values.shape)


def hide_ceiling(values: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """The highest 15% are lost, as qPCR's late cycles are."""
    return values > rng.normal(np.quantile(values, 0.85), 0.1 * values.std(), values.shape)


def hide_plex(values: np.ndarray, batches: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """One more whole batch is lost: by 30% of the features that have gaps, and by 3% of the others."""
    seen = np.array([np.isfinite(values[:, batches == batch]).any(axis=1) for batch in range(batches.max() + 1)]).T
    chosen = rng.random_sample(len(values)) < np.where(np.isfinite(values).all(axis=1), 0.03, 0.3)
    hidden = np.zeros(values.shape, bool)
    for row in np.flatnonzero(chosen & (seen.sum(axis=1) >= 2)):
        hidden[row] = batches == rng.choice(np.flatnonzero(seen[row]))
    return hidden


def build(case: str, folders: list[Path], seed: int = 1) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the matrix with gaps, and the truth of those gaps for which it is known (else NaN)."""
    name, cause = case.split(".")
    full, rng = read(f"{name}.tsv.gz", folders), np.random.RandomState(seed)
    if cause == "unmatched":
        gapped = read(f"{name}-unmatched.tsv.gz", folders)
        full = full.loc[gapped.index]
    elif cause == "plex":
        batches = pd.factorize(read(f"{name}.samples.tsv", folders)["batch"])[0]
        gapped = full.mask(hide_plex(full.to_numpy(), batches, rng))
    else:
        full = 50 - full.dropna() if cause == "ceiling" else full.dropna()
        hide = {"own-limit": hide_own_limit, "uneven": hide_uneven, "ceiling": hide_ceiling}[cause]
        gapped = full.mask(hide(full.to_numpy(), rng))
    kept = (gapped.notna().sum(axis=1) >= 2).to_numpy()
    truth = np.where(gapped.isna(), full, np.nan)[kept]
    plain = pd.DataFrame(gapped.to_numpy()[kept]).rename(index="f{}".format, columns="s{}".format)
    return plain.rename_axis("id"), truth


def rmse(filled: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.mean((filled - truth)[np.isfinite(truth)] ** 2)))


def score(genefill: str, names: list[str], folders: list[Path]) -> pd.DataFrame:
    """Print a line for each case; return each one's error ratio and the coverage of ± 1.96 sd."""
    errors, rows = pd.read_csv(RIVALS, sep="\t", index_col=0), {}
    for name in names or errors.index:
        gapped, truth = build(name, folders)
        with tempfile.NamedTemporaryFile(suffix=".tsv") as file:
            filled, seconds = scoreboard.impute(genefill, gapped, ["--uncertainty", file.name])
            sd = pd.read_csv(file.name, sep="\t", index_col=0).to_numpy(float)
        known, error, best = np.isfinite(truth), rmse(filled, truth), errors.loc[name]
        rows[name] = {"ratio": error / best.min(), "coverage": np.mean((np.abs(filled - truth) <= 1.96 * sd)[known])}
        print(
            f"{name:25} RMSE {error:.3f} bias {np.nanmean(filled - truth):+.2f} "
            f"coverage {rows[name]['coverage']:4.0%}  best rival {best.min():.3f} {best.idxmin():20} "
            f"ratio {rows[name]['ratio']:.3f} {seconds:6.1f} s",
            flush=True,
        )
    table = pd.DataFrame(rows).T
    print(
        f"error / best rival: geometric mean {np.exp(np.log(table.ratio).mean()):.3f}, worst {table.ratio.max():.3f};"
        f" coverage {table.coverage.min():.0%} to {table.coverage.max():.0%}"
    )
    return table


def main() -> None:
    """Score the cases that the command line names, or write one."""
    data = Path(sys.argv[2])
    folders = [data / "studies", data]
    if sys.argv[1] == "--write":
        gapped, truth = build(sys.argv[4], folders)
        cases.write(sys.argv[4], gapped, pd.DataFrame(truth), Path(sys.argv[3]))
    else:
        score(sys.argv[1], sys.argv[3:], folders)


if __name__ == "__main__":
    main()
