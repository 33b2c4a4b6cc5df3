"""Run the `mipdisc` command in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from mipdisc.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def run(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Ran(status, out.buffer.getvalue().decode(), err.getvalue())


def run_json(*arguments):
    ran = run(*arguments, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def refusal(*arguments):
    """The one line with which a command refuses bad input."""
    ran = run(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("error: "), ran.err
    assert ran.err.count("\n") == 1
    return ran.err
