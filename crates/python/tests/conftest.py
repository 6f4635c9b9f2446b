import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def simulate():
    """Makes a matrix of rank two plus noise, with a tenth of its cells as gaps."""

    def simulate(features, samples):
        random = np.random.default_rng(1)
        values = random.normal(size=(features, 2)) @ random.normal(size=(2, samples))
        values += random.normal(scale=0.1, size=values.shape)
        return np.where(random.random(values.shape) < 0.1, np.nan, values)

    return simulate


@pytest.fixture
def x(simulate):
    return simulate(120, 8)


@pytest.fixture
def frame(x):
    index = pd.Index([f"g{row}" for row in range(120)], name="gene")
    return pd.DataFrame(x, index=index, columns=[f"s{column}" for column in range(8)])
