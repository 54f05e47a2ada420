"""The instruction sets that kernels are compiled for, so that one cache serves many processors."""

import functools
import os
import platform
from typing import NamedTuple

import llvmlite.binding as llvm

TARGET_VARIABLE = "WORDCLASS_LEVEL"


class CpuTarget(NamedTuple):
    cpu: str  # LLVM's name
    features: str = ""  # those that a processor must have, separated by spaces


_AVX2 = "avx avx2 bmi bmi2 f16c fma lzcnt movbe popcnt sse4.2 xsave"
_X86_TARGETS = (
    CpuTarget("x86-64"),
    CpuTarget("x86-64-v3", _AVX2),
    CpuTarget("x86-64-v4", f"{_AVX2} avx512f avx512bw avx512cd avx512dq avx512vl avx512vnni"),
)
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
CPU_TARGETS = _X86_TARGETS if _IS_X86 else (CpuTarget("generic"),)


@functools.cache
def get_cpu_target() -> CpuTarget:
    """Return the best target that this processor supports, up to the one in TARGET_VARIABLE."""
    try:
        host_features = llvm.get_host_cpu_features()
    except RuntimeError:
        return CPU_TARGETS[0]
    best = CPU_TARGETS[0]
    for target in CPU_TARGETS[1:]:
        is_supported = all(map(host_features.get, target.features.split()))
        if is_supported and best.cpu != os.environ.get(TARGET_VARIABLE):
            best = target
    return best
