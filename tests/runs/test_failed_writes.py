"""A search whose files cannot be written still returns its rule and a true bound, and names the path."""

import json
import re
from contextlib import contextmanager

import numpy as np
import pytest

import mipdisc
from mipdisc import MipdiscWarning, cli
from tests.search.harness import SmallTasks, noisy_table

resource = pytest.importorskip("resource")


@pytest.fixture(scope="module")
def solved():
    problem = noisy_table(110, 4)
    return problem, mipdisc.fit(problem, time_limit=None).errors


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("size", [0, 200, 1000])
@pytest.mark.parametrize("names", [["certificate"], ["certificate", "checkpoint"]])
def test_a_size_limit_loses_only_the_files(solved, tmp_path, names, size):
    (problem, best), files = solved, {name: tmp_path / name for name in names}
    with pytest.warns(MipdiscWarning, match=re.escape(f"cannot write {tmp_path}")), files_of_at_most(size):
        result = mipdisc.fit(problem, time_limit=None, client=SmallTasks(2e5), **files)
    assert (problem.errors(result.rule), result.lower_bound, result.certified) == (best, best, False)
    assert not files["certificate"].exists()
    assert not list(tmp_path.glob(".*"))
    again = mipdisc.fit(problem, time_limit=None, **files)
    assert (again.lower_bound, again.certified) == (best, True)


@pytest.mark.parametrize("phase", ["search", "certificate"])
@pytest.mark.parametrize("names", [["certificate"], ["certificate", "checkpoint"]])
def test_a_moved_folder_loses_only_the_files(solved, tmp_path, names, phase):
    (problem, best), folder = solved, tmp_path / "run"
    folder.mkdir()

    def move(progress):
        if progress.phase == phase and not (tmp_path / "moved").exists():
            folder.rename(tmp_path / "moved")

    with pytest.warns(MipdiscWarning, match=re.escape(f"cannot write {folder}")):
        result = mipdisc.fit(problem, progress=move, **{name: folder / name for name in names})
    assert (result.errors, result.lower_bound, result.certified) == (best, best, False)
    assert not folder.exists()


def test_a_checkpoint_that_cannot_be_replaced_stays_valid(solved, tmp_path):
    (problem, best), path = solved, tmp_path / "state"
    mipdisc.fit(problem, checkpoint=path, gap=0.5)
    saved = path.read_bytes()
    with pytest.warns(MipdiscWarning, match=re.escape(f"cannot write {path}")), files_of_at_most(100):
        assert mipdisc.fit(problem, checkpoint=path).lower_bound == best
    assert path.read_bytes() == saved


def test_a_fragile_table_claims_no_bound_without_its_steps(solved):
    X = solved[0].X.copy()
    X[:6, 0] = 1e9 * np.arange(1, 7)
    with pytest.warns(MipdiscWarning, match="not trusted.*cannot write"), files_of_at_most(0):
        result = mipdisc.fit(X, solved[0].y)
    assert (result.lower_bound, result.certified) == (0, None)
    assert result.errors == np.count_nonzero(result.rule.predict(X) != solved[0].y)


@pytest.mark.parametrize("flag", ["--save", "--plot"])
def test_a_failed_output_of_the_command_keeps_the_printed_result(tmp_path, capsys, flag):
    pytest.importorskip("matplotlib.figure")
    (tmp_path / "table.csv").write_text("a,y\n1,0\n2,1\n3,0\n4,1\n")
    with files_of_at_most(20):
        status = cli.main(
            ["fit", str(tmp_path / "table.csv"), "--target", "y", flag, str(tmp_path / "o.svg")]
        )
    out, err = capsys.readouterr()
    assert (status, "optimal" in out.lower()) == (2, True)
    assert f"cannot write {tmp_path / 'o.svg'}" in err
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
    if flag == "--save":
        assert mipdisc.Rule.from_dict(json.loads(out.splitlines()[-1])).features == ("a",)


@pytest.mark.parametrize("name", ["certificate", "checkpoint"])
def test_the_command_fails_if_a_file_of_the_search_is_not_written(tmp_path, capsys, name):
    (tmp_path / "table.csv").write_text("a,y\n1,0\n2,1\n3,0\n4,1\n")
    with files_of_at_most(20):
        status = cli.main(
            [
                "fit",
                str(tmp_path / "table.csv"),
                "--target",
                "y",
                f"--{name}",
                str(tmp_path / "out"),
                "--json",
            ]
        )
    result = json.loads(capsys.readouterr().out)
    assert (status, result["status"], result["unwritten"]) == (2, "optimal", [name])
