import os

import pytest

import mipdisc
from mipdisc.solvers import ADAPTERS


@pytest.fixture(params=list(ADAPTERS))
def solver(request):
    """Each MIP solver in turn. A missing one is skipped, except in CI, where its tests fail."""
    if ADAPTERS[request.param].version() is None and not os.environ.get("CI"):
        pytest.skip(ADAPTERS[request.param].install)
    return request.param


@pytest.fixture
def paper_table():
    """Loads one of the papers' tables as a problem, if MIPDISC_DATA names their folder."""
    if not os.environ.get("MIPDISC_DATA"):
        pytest.skip("MIPDISC_DATA is not set")
    return lambda name: mipdisc.Problem(*mipdisc.datasets.load(name))
