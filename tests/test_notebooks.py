import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


@every_notebook
def test_a_notebook_runs_in_an_empty_folder_and_draws(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MIPDISC_DATA", raising=False)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    client = NotebookClient(nbformat.read(path, 4), timeout=600, resources={"metadata": {"path": tmp_path}})
    assert any("image/png" in output.get("data", ()) for output in outputs(client.execute()))
    assert not list(tmp_path.iterdir())


@every_notebook
def test_stored_output_has_no_warning_and_no_path(path):
    for output in outputs(nbformat.read(path, 4)):
        assert output.get("name") != "stderr"
        assert not re.search(r"/\w+/\w+", output.get("text") or output["data"]["text/plain"])


def test_a_run_shows_its_progress_under_the_cell_and_then_clears_it():
    source = """
from mipdisc.timed_run import timed_run
with timed_run(None, None) as deadline:
    deadline.log.report(incumbent=7, bound=3, message="Compiling")
"""
    shown, client = [], NotebookClient(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]))
    process = client.process_message
    client.process_message = lambda message, *rest: (
        shown.append(message["content"]),
        process(message, *rest),
    )[1]
    (output,) = outputs(client.execute())
    assert any("errors 7, bound 3" in content.get("data", {}).get("text/plain", "") for content in shown)
    assert output["data"]["text/plain"] == ""
