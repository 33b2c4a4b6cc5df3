"""`python -m mipdisc` is the `mipdisc` command."""

from mipdisc.cli import program

if __name__ == "__main__":
    raise SystemExit(program())
