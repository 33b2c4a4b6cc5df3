"""Names for the kinds of array and label that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Label: TypeAlias = Any  # the user's own name for a class: text, a number or a truth value
Table: TypeAlias = Any  # a DataFrame, or anything that NumPy reads as a matrix
