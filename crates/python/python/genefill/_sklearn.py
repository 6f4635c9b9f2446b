"""The scikit-learn transformer."""

from __future__ import annotations

import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genefill import _native, _result
from genefill._model import Model, load
from genefill._settings import as_text
from genefill._tables.base import Ids, id_text

try:
    from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("genefill.Imputer needs scikit-learn 1.6 or later: install genefill[sklearn]") from error

NO_IDS: Ids = (None, False)
ARRAY_CHECKS: dict[str, Any] = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}


class Imputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fills gaps in a scikit-learn pipeline, so samples are in rows.

    `fit_transform` fills the training samples together, as `impute` does. `transform` fills each
    sample on its own, so nothing flows between test samples. With a `model_`, it matches a frame's
    columns by name, and returns the features that were fitted, in their order.

    The parameters are those of `impute`, with the method's own options, such as `neighbors=15`.
    `empty` is `fill`, since most later steps refuse a gap, or `keep`.

    Attributes:
        model_: What `fit` learnt, if the method can be fitted once.
        reference_: The training samples, for any other method.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        scale: str = "auto",
        empty: str = "fill",
        max_missing: float | None = None,
        seed: int | None = None,
        threads: int | None = None,
        exact: bool = False,
        **options: Any,
    ) -> None:
        self.method = method
        self.scale = scale
        self.empty = empty
        self.max_missing = max_missing
        self.seed = seed
        self.threads = threads
        self.exact = exact
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, with the method's options."""
        return {**super().get_params(deep), **self._options}

    def set_params(self, **params: Any) -> Imputer:
        """Set parameters or options of the method. `fit` checks them."""
        named = super().get_params(deep=False)
        self._options = self._options | {name: value for name, value in params.items() if name not in named}
        super().set_params(**{name: value for name, value in params.items() if name in named})
        return self

    def fit(self, X: Any, y: Any = None) -> Imputer:
        """Learn from the training samples."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from the training samples, and return them filled."""
        samples, outcome = self._fit(X)
        return _samples_in_rows(outcome or self._job().run(_features_in_rows(samples)), samples.dtype)

    def transform(self, X: Any) -> Any:
        """Return new samples, each filled on its own."""
        check_is_fitted(self)
        if hasattr(self, "model_"):
            return self._fill_from_model(X)
        samples, reference = self._validated(X, reset=False), _features_in_rows(self.reference_)
        outcome = self._job().run_with_reference(_features_in_rows(samples), NO_IDS, reference, NO_IDS)
        return _samples_in_rows(outcome, samples.dtype)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that `Imputer.load`, `load`, the command line and R read."""
        check_is_fitted(self)
        if not hasattr(self, "model_"):
            raise ValueError(f"`{self.method}` needs its training samples, so it has no model to save; use `auto`")
        self.model_.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Imputer:
        """Return a fitted imputer from a model file."""
        model = load(path)
        imputer = cls(model.method)
        imputer.model_, imputer.n_features_in_ = model, model.features
        if (names := model._native.names()) is not None:
            imputer.feature_names_in_ = np.array(names, dtype=object)
        return imputer

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Version 0.1.0 kept the training samples for every method. Their model is fitted here."""
        super().__setstate__(state)
        if "reference_" in state and "model_" not in state and self._job().trains():
            names = state.get("feature_names_in_")
            self._train(self.reference_, NO_IDS if names is None else (list(names), False))

    def _fit(self, X: Any) -> tuple[NDArray[Any], _native.Outcome | None]:
        """The training samples, and their estimates if fitting gave them."""
        trains = self._job().trains()
        samples = self._validated(X, reset=True, copy=not trains)
        for earlier in vars(self).keys() & {"model_", "reference_"}:
            delattr(self, earlier)
        if not trains:
            self.reference_ = samples
        return samples, self._train(samples, _column_ids(X)) if trains else None

    def _train(self, samples: NDArray[Any], ids: Ids) -> _native.Outcome:
        native, outcome = self._job().train(_features_in_rows(samples), ids)
        self.model_ = Model(native)
        return outcome

    def _fill_from_model(self, X: Any) -> NDArray[Any]:
        native, (names, are_numbers) = self.model_._native, _column_ids(X)
        job = _native.Job(as_text(empty=self.empty, seed=self.seed, threads=self.threads))
        if names is None:
            samples = self._validated(X, reset=False)
            return _samples_in_rows(job.run_with_model(_features_in_rows(samples), NO_IDS, native, 0), samples.dtype)
        samples = _finite(check_array(X, **ARRAY_CHECKS))
        absent = native.absent((names, are_numbers), len(names))
        ids = (names + absent, are_numbers and not absent)
        values = np.pad(_features_in_rows(samples), [(0, len(absent)), (0, 0)], constant_values=np.nan)
        filled = _samples_in_rows(job.run_with_model(values, ids, native, len(absent)), samples.dtype)
        columns = {place: column for column, place in enumerate(native.places(ids, len(values)))}
        if absent or None in columns:
            unknown = len(values) - self.model_.features
            warnings.warn(
                f"X lacks {len(absent)} fitted features, which are estimated, and has {unknown} others", stacklevel=2
            )
        return filled[:, [columns[place] for place in range(self.model_.features)]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _job(self) -> _native.Job:
        if self.empty == "drop":
            raise ValueError("empty: a transformer keeps its shape, so give `fill` or `keep`")
        return _native.Job(as_text(**self.get_params()))

    def _validated(self, X: Any, **how: bool) -> NDArray[Any]:
        return _finite(validate_data(self, X, **ARRAY_CHECKS, **how))


def _finite(samples: NDArray[Any]) -> NDArray[Any]:
    if np.isposinf(samples).any():
        sample, feature = np.argwhere(np.isposinf(samples))[0] + 1
        raise ValueError(f"feature {feature}, sample {sample} is infinite; make it a gap or a number")
    return samples


def _column_ids(X: Any) -> Ids:
    """A frame's column names. Those that count from 0 are pandas' own."""
    if not hasattr(X, "columns"):
        return NO_IDS
    names = list(X.columns)
    return [name if isinstance(name, str) else id_text(name) for name in names], names == list(range(len(names)))


def _samples_in_rows(outcome: _native.Outcome, dtype: Any) -> NDArray[Any]:
    return _result.filled(outcome).T.astype(dtype, copy=False)


def _features_in_rows(samples: NDArray[Any]) -> NDArray[np.float64]:
    return np.require(samples.T, np.float64, "A")
