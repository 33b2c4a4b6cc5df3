import functools
import hashlib
import os
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from mipdisc import InputError, datasets
from mipdisc.datasets import sources

BUILT_IN = {"iris": (150, 4, 50)}
FROM_FILES = {
    "banknote": (1372, 4, 610),
    "bupa": (345, 6, 200),
    "cancer": (683, 9, 239),
    "cleveland": (297, 13, 137),
    "echocardiogram": (74, 7, 24),
    "glass_windows": (214, 9, 51),
    "haberman": (306, 3, 81),
    "hepatitis": (150, 16, 30),
    "housing": (506, 13, 250),
    "ionosphere": (351, 34, 126),
    "new_thyroid": (215, 5, 65),
    "pima": (768, 8, 268),
    "sonar": (208, 60, 111),
}
CONTENT = b"1,2,3\n"
SOURCE = sources.PublicFile("toy.data", hashlib.sha256(CONTENT).hexdigest())


@pytest.mark.parametrize("name", BUILT_IN | FROM_FILES)
def test_a_table_has_its_published_shape(name):
    if name in FROM_FILES and not os.environ.get("MIPDISC_DATA"):
        pytest.skip("MIPDISC_DATA is not set")
    X, y = datasets.load(name)
    assert (*X.shape, y.sum()) == (BUILT_IN | FROM_FILES)[name]
    assert X.notna().all(axis=None)
    assert X.index.equals(y.index)


def test_the_generator_never_changes():
    X, y = datasets.load("ndc_a")
    assert X.shape == (300, 6)
    assert X.iloc[0].tolist() == [-19.891, -52.065, 31.267, 8.176, -38.589, -24.388]
    assert y[:2].tolist() == [0, 1]


def test_generated_classes_are_of_similar_size():
    assert all(0.25 < datasets.ndc(2000, 3, seed)[1].mean() < 0.75 for seed in range(20))


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="choose from banknote"):
        datasets.load("nothing")
    with pytest.raises(InputError, match="features must be"):
        datasets.ndc(10, 1)


def test_a_file_in_the_folder_must_be_there_and_match(tmp_path, monkeypatch):
    monkeypatch.setenv("MIPDISC_DATA", str(tmp_path))
    with pytest.raises(InputError, match="MIPDISC_DATA"):
        SOURCE.fetch()
    (tmp_path / "toy.data").write_bytes(b"edited")
    with pytest.raises(InputError, match="SHA-256"):
        SOURCE.fetch()
    (tmp_path / "toy.data").write_bytes(CONTENT)
    assert SOURCE.fetch() == tmp_path / "toy.data"


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """A folder, served on loopback in place of the UCI archive."""
    server = HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("MIPDISC_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sources, "ARCHIVE", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    yield tmp_path
    server.shutdown()
    server.server_close()


def test_a_download_is_kept(archive):
    (archive / "toy.data").write_bytes(CONTENT)
    SOURCE.fetch()
    (archive / "toy.data").unlink()
    assert SOURCE.fetch().read_bytes() == CONTENT


def test_a_failed_or_altered_download_leaves_nothing(archive):
    with pytest.raises(InputError, match="cannot download"):
        SOURCE.fetch()
    (archive / "toy.data").write_bytes(b"altered")
    with pytest.raises(InputError, match="checksum"):
        SOURCE.fetch()
    assert not list((archive / "cache").iterdir())


@pytest.mark.parametrize("name", ["pima", "housing"])
def test_a_table_without_a_licence_is_not_downloaded(name, archive):
    with pytest.raises(InputError, match="does not download it"):
        datasets.load(name)
