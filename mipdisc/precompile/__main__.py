"""`python -m mipdisc.precompile NAME` makes one sample run. `mipdisc.compiled.ahead` starts it."""

import sys

from mipdisc.precompile.sample_runs import perform

if __name__ == "__main__":
    perform(sys.argv[1])
