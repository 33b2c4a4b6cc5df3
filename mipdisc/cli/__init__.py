"""The `mipdisc` command. Its modules import the heavy libraries only once a command runs.

This file lists the commands. Read `fitting.py` next, for a typical one. `flags.py` has the flags that
commands share, `inputs.py` turns them into a problem, and `output.py` prints results.
"""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import Annotated

import typer

import mipdisc
from mipdisc.cli import analyses, cards, comparing, compiling, exchange, fitting, saved
from mipdisc.cli.groups import with_groups, with_headings
from mipdisc.cli.output import say
from mipdisc.errors import InputError, MipdiscWarning, MissingDependencyError

# Typer does not export this class, and its releases keep it in different places.
_UsageError: type[typer.BadParameter] = typer.BadParameter.__mro__[1]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in (
    fitting.fit,
    cards.card,
    saved.predict,
    saved.sql,
    fitting.evaluate,
    analyses.frontier,
    analyses.audit,
    comparing.compare,
    saved.verify,
    exchange.export,
    exchange.read_solution,
    exchange.solvers,
    compiling.compile,
):
    _summary = str(_command.__doc__).partition("\n")[0]
    app.command(cls=with_headings(_command), short_help=_summary)(with_groups(_command))


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find the classifier with the fewest misclassified rows, and say how close to optimal it is.

    To try it: mipdisc fit --dataset iris
    """
    if version or context.invoked_subcommand is None:
        print(f"mipdisc {mipdisc.__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0, or 1 for no rule or no proof, 2 for bad input, 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a result is not lost to a narrow code page
    with warnings.catch_warnings():
        warnings.simplefilter("always", MipdiscWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            return app(arguments, prog_name="mipdisc", standalone_mode=False) or 0
        except _UsageError as error:
            say(f"error: {error.format_message()}")
        except (InputError, MissingDependencyError, OSError) as error:
            say(f"error: {error}")
        except typer.Abort as abort:
            # Typer takes any EOFError for the end of input at a prompt, but no command here prompts.
            if not isinstance(abort.__cause__, EOFError):
                return 130
            say(f"error: a file ended too early: {abort.__cause__}")
    return 2


def program() -> int:
    """The process's entry. SIGTERM and a hang-up count as Ctrl-C, so that they lose no rule."""
    signal.signal(signal.SIGTERM, _as_ctrl_c)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, _hang_up)
    # Imports make many objects and no garbage. Searching them for garbage, again and again and once more at
    # exit, would take a fifth of a small command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    return main()


def _hang_up(number: int, frame: FrameType | None) -> None:
    signal.signal(number, signal.SIG_IGN)  # the terminal and the shell may each send one
    for descriptor in (1, 2):
        try:
            os.write(descriptor, b"")
        except OSError:  # the terminal is gone, and printing must not keep the rule from being saved
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    _as_ctrl_c(number, frame)


def _as_ctrl_c(_: int, frame: FrameType | None) -> None:
    handler = signal.getsignal(signal.SIGINT)  # not callable in a shell's background job
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)
