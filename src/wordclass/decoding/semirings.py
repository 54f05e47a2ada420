"""The semirings of forward-backward. A lattice's scores are logarithms, unless stated otherwise.

The log semiring never underflows. The probability semiring adds many times faster, and suits models
whose probabilities are of moderate magnitude.
"""

import math
from typing import NamedTuple

from wordclass.definitions.arrays import Float64Array
from wordclass.jit.decorators import dispatch_by_type


class LogSemiring(NamedTuple):
    zero: float = -math.inf
    one: float = 0.0


class ProbabilitySemiring(NamedTuple):
    zero: float = 0.0
    one: float = 1.0


type Semiring = LogSemiring | ProbabilitySemiring
LOG_SEMIRING, PROBABILITIES = LogSemiring(), ProbabilitySemiring()
_NEGLIGIBLE_LOG_RATIO = 37  # exp(-37) is below the precision of float64


def _add_logs(_: LogSemiring, left: float, right: float) -> float:
    high, low = max(left, right), min(left, right)
    return high + math.log(1 + math.exp(low - high)) if low > high - _NEGLIGIBLE_LOG_RATIO else high


def _rescale(_: ProbabilitySemiring, values: Float64Array, nodes: range) -> float:
    """Normalize `values[nodes]` to sum to 1, which prevents underflow. Return the scale factor."""
    total = 0.0
    for node in nodes:
        total += values[node]
    factor = 1 / total
    for node in nodes:
        values[node] *= factor
    return factor


plus = dispatch_by_type(
    {LogSemiring: _add_logs, ProbabilitySemiring: lambda _, left, right: left + right}
)
times = dispatch_by_type(
    {LogSemiring: lambda _, a, b: a + b, ProbabilitySemiring: lambda _, a, b: a * b}
)
invert = dispatch_by_type(
    {LogSemiring: lambda _, value: -value, ProbabilitySemiring: lambda _, value: 1 / value}
)
rescale = dispatch_by_type(
    {LogSemiring: lambda _, values, nodes: 0.0, ProbabilitySemiring: _rescale}
)
to_log = dispatch_by_type(
    {LogSemiring: lambda _, value: value, ProbabilitySemiring: lambda _, value: math.log(value)}
)
to_probability = dispatch_by_type(
    {
        LogSemiring: lambda _, value: math.exp(min(value, 0.0)),
        ProbabilitySemiring: lambda _, value: value,
    }
)
