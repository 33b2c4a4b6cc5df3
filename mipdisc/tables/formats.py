"""What a file's name says of its format, and the bytes of a file that may be compressed."""

import lzma
import zlib
from pathlib import Path
from zipfile import BadZipFile

from pandas.io.common import get_handle

from mipdisc.errors import InputError

MAX_BYTES = 500_000_000
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}
UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".zst", ".7z", ".tar", ".tgz", ".feather")


def format_of(path: Path) -> str:
    """The suffix that names the format: .csv for both t.csv and t.csv.gz."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def is_workbook(path: Path) -> bool:
    return format_of(path) in (".xlsx", ".xlsm")


def is_parquet(path: Path) -> bool:
    return format_of(path) in (".parquet", ".pq")


def is_text(path: Path) -> bool:
    """Whether all of the file's cells are text. In the other formats a cell has a type."""
    return not (is_workbook(path) or is_parquet(path))


def usual_separator(path: Path) -> str:
    return "\t" if format_of(path) == ".tsv" else ","


def read_content(path: Path) -> bytes:
    """The file's bytes, decompressed. The limit on their number holds after decompression too."""
    if format_of(path) in UNREADABLE:
        raise InputError(f"cannot read {path}: save it as CSV, TSV, .xlsx or Parquet")
    compression, content = COMPRESSIONS.get(path.suffix.lower()), None
    try:
        if path.stat().st_size <= MAX_BYTES:
            with (
                path.open("rb") as file,
                get_handle(file, "rb", compression=compression, is_text=False) as io,
            ):
                content = io.handle.read(MAX_BYTES + 1)
    # zipfile raises RuntimeError for a password, and pandas ValueError for an archive of several files.
    except (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    if content is None or len(content) > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB: pass arrays in Python")
    return content


def write_content(scratch: Path, content: bytes, path: Path) -> None:
    """Write the bytes to `scratch`, compressed as the name of their final `path` asks."""
    method = COMPRESSIONS.get(path.suffix.lower())
    compression = {"method": method, "archive_name": path.stem} if method == "zip" else method
    with scratch.open("wb") as file, get_handle(file, "wb", compression=compression, is_text=False) as io:
        io.handle.write(content)
