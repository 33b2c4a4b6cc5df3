"""Trees of one-column splits: our heuristic and ConTree's proof, against brute force."""

import _thread
import importlib.util
import itertools

import numpy as np
import pandas as pd
import pytest

import mipdisc
from mipdisc import MipdiscWarning
from tests.brute_classes import best_one_column_tree, class_table, predictions

needs_contree = pytest.mark.skipif(not importlib.util.find_spec("pycontree"), reason="the extra trees")
ONE_COLUMN = {"family": "tree", "max_features": 1}
POOR_START = {"budget": 1e-9}


def close_values(seed):
    """Columns whose values single precision, or a tolerance of 1e-7, would merge."""
    X, y, weights = class_table(seed, rows=36, features=4, levels=6)
    return (
        np.c_[1.7e9 + X[:, 0], 1e-9 * X[:, 1], 1 + np.finfo(float).eps * X[:, 2], 1e40 * X[:, 3]],
        y,
        weights,
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("options", [{}, {"min_leaf": 4}, {"price": 1.5}], ids=str)
def test_the_heuristic_finds_the_best_tree_under_any_weights(seed, options):
    X, y, weights = close_values(seed) if seed > 5 else class_table(seed, rows=36, features=3, levels=6)
    weights, depth = weights * np.random.default_rng(seed).uniform(1, 2, len(y)), 2 + seed % 2
    pruning = {"min_leaf": options.get("min_leaf", 1), "split_price": options.get("price", 0)}
    result = mipdisc.fit(
        X, y, sample_weight=weights, depth=depth, model_options=pruning, heuristic_only=True, budget=0.05,
        **ONE_COLUMN,
    )  # fmt: skip
    cost = result.errors + pruning["split_price"] * len(result.rule.splits)
    assert cost == pytest.approx(best_one_column_tree(X, y, weights, depth, **options))
    assert result.errors == pytest.approx(weights @ (predictions(result.rule.to_dict(), X) != y))
    assert min(leaf.rows for leaf in result.leaves) >= pruning["min_leaf"]


@pytest.mark.parametrize("fewest_errors", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_an_oblique_tree_is_no_worse_than_the_best_of_one_column_splits(seed, fewest_errors):
    X, y, weights = class_table(seed, rows=40, features=3, levels=4)
    result = mipdisc.fit(
        X, y, sample_weight=weights, depth=3, fewest_errors=fewest_errors, heuristic_only=True, budget=0.05
    )
    assert result.errors <= best_one_column_tree(X, y, weights, 3)


@needs_contree
@pytest.mark.parametrize(("seed", "scale"), [(0, 0), (2, 0.1)])
def test_contree_proves_the_optimum_of_close_values_from_a_poor_start(seed, scale):
    X, y, weights = close_values(seed)
    weights = scale * weights if scale else np.ones(len(y))
    result = mipdisc.fit(X, y, sample_weight=weights, depth=3, **ONE_COLUMN, **POOR_START)
    assert (result.status, result.solver) == ("optimal", "contree")
    assert result.errors == pytest.approx(best_one_column_tree(X, y, weights, 3))
    assert result.errors == pytest.approx(weights @ (predictions(result.rule.to_dict(), X) != y))


@needs_contree
@pytest.mark.parametrize(("categories", "is_proved"), [(5, True), (8, False)])
def test_a_split_on_a_text_column_may_take_any_set_of_its_categories(categories, is_proved):
    rng = np.random.default_rng(0)
    town, age = rng.integers(0, categories, 60), rng.integers(0, 5, 60)
    y = (town % 2 == 1) ^ (age > 2) ^ (rng.random(60) < 0.25)
    sets = [
        np.isin(town, chosen) for n in range(1, 5) for chosen in itertools.combinations(range(categories), n)
    ]
    best = best_one_column_tree(np.column_stack([age, *sets]), y * 1, np.ones(60), 2)
    table = pd.DataFrame({"town": [f"t{number}" for number in town], "age": age})
    result = mipdisc.fit(table, y, depth=2, budget=0.1, time_limit=20 if is_proved else 2, **ONE_COLUMN)
    assert result.lower_bound <= best <= result.errors
    assert (result.solver == "contree") == is_proved
    assert result.status == "optimal" or not is_proved


@needs_contree
def test_a_least_leaf_size_keeps_contrees_bound_but_not_its_tree():
    X, y, _ = class_table(0, rows=60, features=3, levels=6)
    free, roomy = (best_one_column_tree(X, y, np.ones(60), 2, min_leaf=least) for least in (1, 14))
    result = mipdisc.fit(X, y, depth=2, model_options={"min_leaf": 14}, budget=0.02, **ONE_COLUMN)
    assert result.lower_bound == free < roomy == result.errors
    assert min(leaf.rows for leaf in result.leaves) >= 14


@needs_contree
@pytest.mark.parametrize("status", ["time_limit", "interrupted"])
def test_contree_gives_no_bound_when_it_is_cut_short(status):
    rng, sent = np.random.default_rng(0), []

    def interrupt(progress):
        if status == "interrupted" and progress.phase == "solve" and len(sent) < 3:
            sent.append(progress)
            if len(sent) == 3:
                _thread.interrupt_main()

    X, y = rng.normal(size=(600, 12)), rng.integers(0, 2, 600)
    limit = 4 if status == "time_limit" else None
    result = mipdisc.fit(X, y, depth=5, time_limit=limit, progress=interrupt, budget=0.05, **ONE_COLUMN)
    assert (result.status, result.lower_bound, result.warnings) == (status, 0, ())
    assert result.errors == np.count_nonzero(result.rule.predict(X) != y) < 280


@pytest.mark.parametrize(
    ("version", "source", "cause"),
    [("1.0.8", "raise MemoryError", "ConTree failed.*MemoryError"), ("99.0", None, "99.0 is not used")],
)
@needs_contree
def test_a_broken_or_untested_contree_gives_a_warning_and_no_bound(
    version, source, cause, tmp_path, monkeypatch
):
    (record := tmp_path / f"pycontree-{version}.dist-info").mkdir()
    (record / "METADATA").write_text(f"Name: pycontree\nVersion: {version}\n")
    if source:
        (package := tmp_path / "pycontree").mkdir()
        (package / "__init__.py").touch()
        (package / "ccontree.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    X, y, _ = class_table(0, rows=60, features=3, levels=30)
    with pytest.warns(MipdiscWarning, match=cause):
        result = mipdisc.fit(X, y, depth=2, budget=0.01, **ONE_COLUMN)
    assert (result.errors, result.lower_bound) == (best_one_column_tree(X, y, np.ones(60), 2), 0)


def test_without_the_extra_the_tree_is_the_same_and_the_status_names_the_extra(monkeypatch):
    monkeypatch.setattr("mipdisc.solvers.contree.installed_version", lambda: None)
    X, y, _ = class_table(0, rows=60, features=3, levels=30)
    result = mipdisc.fit(X, y, depth=2, **ONE_COLUMN)
    assert (result.errors, result.status) == (best_one_column_tree(X, y, np.ones(60), 2), "stopped")
    assert "[trees]" in result.stop_reason
