"""`python -m mipdisc` is the `mipdisc` command."""

from mipdisc.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
