"""Benchmark tables: those of Hansen and Karam (2005), a few more from UCI, and generated clusters.

Read `uci.py` first, which lists each table and how it is prepared. `sources.py` finds or downloads the files,
and `clusters.py` generates tables of any size.
"""

from pathlib import Path

import pandas as pd

from mipdisc.datasets.clusters import ndc
from mipdisc.datasets.uci import RECIPES, prepare
from mipdisc.errors import require_choice

__all__ = ["load", "names", "ndc"]

_NDC_SEEDS = {"ndc_a": 23, "ndc_b": 7, "ndc_c": 21, "ndc_d": 12, "ndc_e": 17}


def names() -> tuple[str, ...]:
    """The tables that `load` knows. Iris and the `ndc_` tables need no file and no network."""
    return tuple(sorted(["iris", *RECIPES, *_NDC_SEEDS]))


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """A table's unscaled features, and its labels, which are 0 and 1.

    A UCI file is read from the folder that the environment variable MIPDISC_DATA names. If that is
    not set, the file is downloaded once into the user's cache. Either way its checksum must match.
    """
    require_choice("dataset", name, names())
    if name in _NDC_SEEDS:
        return ndc(300, 6, _NDC_SEEDS[name])
    features, positive = _iris() if name == "iris" else prepare(name)
    return features.reset_index(drop=True), pd.Series(positive.to_numpy(dtype=int), name="label")


def _iris() -> tuple[pd.DataFrame, pd.Series]:
    """Anderson's measurements, as Fisher (1936) printed them and as R and scikit-learn have them."""
    table = pd.read_csv(Path(__file__).with_name("iris.csv"))
    return table.drop(columns="species"), table["species"] == "versicolor"
