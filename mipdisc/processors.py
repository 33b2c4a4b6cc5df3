"""The level of processor that portable kernels, such as those in the wheel, are compiled for."""

import platform

if platform.machine().lower() in ("x86_64", "amd64"):
    # Intel's processors since Haswell (2013) and AMD's since Excavator (2015), but for some low-power ones.
    PORTABLE_LEVEL = "x86-64-v3"
    _FEATURES = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"
else:
    PORTABLE_LEVEL, _FEATURES = "generic", ""

# Numba reads these when it is imported. SVML is a library of Intel's that other machines may lack.
PORTABLE_ENVIRONMENT = {
    "NUMBA_CPU_NAME": PORTABLE_LEVEL,
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_DISABLE_INTEL_SVML": "1",
}


def runs_portable_code(features: str) -> bool:
    """Whether a processor has all of the level's features. LLVM lists them as in "+avx2,-avx512f"."""
    return {f"+{feature}" for feature in _FEATURES.split()} <= set(features.split(","))
