"""How to declare a kernel that only other kernels call. Python cannot call one.

Such kernels allocate nothing, so they do without reference counts, which would cost more than a pivot.
Their arithmetic may be reordered, but infinities keep their meaning.
"""

from mipdisc.compiled import kernel

_OPTIONS = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_REORDERED = {"reassoc", "contract", "nsz", "arcp"}

subkernel = kernel(**_OPTIONS, fastmath=_REORDERED)

# For hot loops, since a call passes every field of every array in its tuples.
inlined_subkernel = kernel(**_OPTIONS, fastmath=_REORDERED, forceinline=True)

# The same, for sums too short to gain from being vectorised.
scalar_subkernel = kernel(**_OPTIONS, forceinline=True)

# For a large kernel with one caller: compiling the two as one saves seconds.
fused_subkernel = kernel(**_OPTIONS, fastmath=_REORDERED, inline="always")
