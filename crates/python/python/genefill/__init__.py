"""Fills the gaps of omics matrices.

`impute` fills an array, a data frame or an AnnData object, and `compare` ranks the `methods` on it.
`test` finds the features that changed between groups of samples, with the gaps taken into account.
`fit` learns a `Model` for new samples, which `load` reads from a file.
`Imputer` is a scikit-learn transformer. `genefill.dask.impute` fills what outgrows one machine.
"""

import importlib
from typing import TYPE_CHECKING, Any

from genefill._compare import compare, methods
from genefill._differential import Findings, test
from genefill._impute import impute
from genefill._model import Model, fit, load
from genefill._native import VERSION
from genefill._result import Result

if TYPE_CHECKING:
    from genefill._sklearn import Imputer as Imputer

__all__ = ["Findings", "Model", "Result", "compare", "fit", "impute", "load", "methods", "test"]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    """Import the parts that need an extra when they are first used."""
    if name == "Imputer":
        return importlib.import_module("genefill._sklearn").Imputer
    if name == "dask":
        return importlib.import_module("genefill.dask")
    raise AttributeError(f"module 'genefill' has no attribute {name!r}")
