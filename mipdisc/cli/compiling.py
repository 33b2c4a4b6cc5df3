"""The command `compile`."""

from typing import Annotated

from mipdisc.cli.flags import Quiet, flag, switch
from mipdisc.cli.progress import progress_bar, status_line
from mipdisc.display import counted
from mipdisc.errors import InputError


def compile(
    portable: Annotated[
        bool,
        switch(
            "--portable",
            "Compile code that runs on most processors, for a container image or a mixed cluster.",
        ),
    ] = False,
    jobs: Annotated[
        int | None, flag("N", "The number of processes. By default there is one for each core.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Compile every numerical kernel now, so that no later run waits."""
    from mipdisc.precompile import compile_all, files_of

    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}")
    with status_line(quiet) as show:
        bar = progress_bar(show, "steps", forecast=False)  # the first steps take far longer than the rest
        files = files_of(compile_all(portable=portable, jobs=jobs, progress=bar))
    folders = sorted({str(file.parent) for file in files})
    print(f"{counted(len(files), 'kernel')} ready, in {' and '.join(folders)}")
