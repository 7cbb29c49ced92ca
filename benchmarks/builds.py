"""The widths of vector that the kernels can be compiled for on this machine."""

import os
import platform
from pathlib import Path

# For each, numba's name for a processor that has no wider vectors, and a flag that it needs.
X86 = {
    "128-bit": ("nehalem", "sse4_2"),
    "AVX2": ("haswell", "avx2"),
    "AVX-512": (None, "avx512f"),
}


def builds():
    """Each one's name, and the environment for a process that is to use it."""
    if platform.machine() != "x86_64":
        return {platform.machine(): dict(os.environ)}
    flags = Path("/proc/cpuinfo").read_text().split()
    return {
        name: os.environ | ({"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""} if cpu else {})
        for name, (cpu, flag) in X86.items()
        if flag in flags
    }
