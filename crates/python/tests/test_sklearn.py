import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import genefill


@parametrize_with_checks([genefill.Imputer(), genefill.Imputer("knn", neighbors=3)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_training_samples_are_filled_together_and_new_ones_alone(x):
    train, test = x[:, :6], x[:, 6:]
    imputer = genefill.Imputer()
    assert_array_equal(imputer.fit_transform(train.T), genefill.impute(train).T)
    filled = pickle.loads(pickle.dumps(imputer)).transform(test.T)
    assert_array_equal(filled, genefill.impute(test, reference=train).T)
    assert_array_equal(imputer.transform(test.T[1:]), filled[1:])


@pytest.mark.parametrize("wide", [True, False])
def test_no_gap_is_left_for_later_steps(x, wide):
    x[:, 2], x[5] = np.nan, np.nan
    samples, imputer = x.T if wide else x, genefill.Imputer()
    assert np.isfinite(imputer.fit_transform(samples)).all()
    assert np.isfinite(imputer.transform(samples[:5])).all()
    assert np.isfinite(imputer.transform(samples[5:7])).all()


def test_frames_keep_their_names(frame):
    filled = genefill.Imputer().set_output(transform="pandas").fit_transform(frame)
    assert filled.index.equals(frame.index) and filled.columns.equals(frame.columns)


def test_a_search_sets_the_options_of_the_method(x):
    assert clone(genefill.Imputer("knn", neighbors=3)).get_params()["neighbors"] == 3
    search = GridSearchCV(make_pipeline(genefill.Imputer("knn"), Ridge()), {"imputer__neighbors": [1, 5]}, cv=2)
    scores = search.fit(x[:40], np.nanmean(x[:40], axis=1)).cv_results_["mean_test_score"]
    assert np.isfinite(scores).all() and scores[0] != scores[1]
