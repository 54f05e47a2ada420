"""NumPy array types by dtype. Passing a kernel another dtype compiles another specialization."""

from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

type BoolArray = NDArray[np.bool]
type UInt8Array = NDArray[np.uint8]
type UInt16Array = NDArray[np.uint16]
type Int8Array = NDArray[np.int8]
type Int16Array = NDArray[np.int16]
type Int32Array = NDArray[np.int32]
type Int64Array = NDArray[np.int64]
type Float16Array = NDArray[np.float16]
type Float32Array = NDArray[np.float32]
type Float64Array = NDArray[np.float64]

# For code that takes several dtypes.
type IntArray = NDArray[np.integer[Any]]
type FloatArray = NDArray[np.floating[Any]]
type NumericArray = NDArray[np.integer[Any] | np.floating[Any]]
type Array = NDArray[Any]
