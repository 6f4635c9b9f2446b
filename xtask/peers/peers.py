"""Run one Python peer for `cargo xtask bench`. README.md gives the protocol.

Usage: python3 peers.py PEER IN OUT FEATURES SAMPLES
"""

import sys
import time
from collections.abc import Callable
from typing import Any

NOT_INSTALLED = 3

Imputer = Callable[[Any], Any]


def sklearn_knn() -> Imputer:
    """Return scikit-learn's KNN, which `knn` equals."""
    from sklearn.impute import KNNImputer

    impute: Imputer = KNNImputer(n_neighbors=10, weights="distance").fit_transform
    return impute


def sklearn_iterative() -> Imputer:
    """Return scikit-learn's chained regressions."""
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    impute: Imputer = IterativeImputer(random_state=1).fit_transform
    return impute


def faiss_knn() -> Imputer:
    """Return KNN on a FAISS index."""
    from faiss_imputer import FaissImputer

    impute: Imputer = FaissImputer(n_neighbors=10, donor_policy="available").fit_transform
    return impute


PEERS = {
    "sklearn-knn": sklearn_knn,
    "sklearn-iterative": sklearn_iterative,
    "faiss-knn": faiss_knn,
}


def main() -> None:
    """Time the peer's call alone."""
    name, source, target, features, samples = sys.argv[1:]
    try:
        import numpy as np

        impute = PEERS[name]()
    except ImportError:
        sys.exit(NOT_INSTALLED)
    values = np.fromfile(source, "<f8").reshape(int(features), int(samples))
    gaps = np.isnan(values)
    print("started", flush=True)
    start = time.perf_counter()
    filled = impute(values)
    print(time.perf_counter() - start, flush=True)
    np.asarray(filled, "<f8")[gaps].tofile(target)


if __name__ == "__main__":
    main()
