"""A periodic cell as the compiled library takes it."""

import numpy as np
from numpy.typing import ArrayLike

from abut import _core
from abut._numbers import as_floats
from abut._shapes import as_vectors


def as_cell(cell: ArrayLike, periodic: ArrayLike) -> tuple[_core.Table, int]:
    """The lattice vectors, and a bit for each axis that is periodic."""
    is_array = hasattr(cell, "__array__")  # as ASE's Cell is; as_vectors checks its numbers
    vectors = np.asanyarray(cell) if is_array else as_floats(cell, "cell")
    if vectors.shape in ((2,), (3,)):
        vectors = np.diag(vectors if type(vectors) is np.ndarray else as_floats(vectors, "cell"))
    elif vectors.shape not in ((2, 2), (3, 3)):
        raise ValueError(
            f"cell must be 2 or 3 lengths, or as many vectors as rows, not of shape {vectors.shape}"
        )
    axes = len(vectors)

    flags = np.asarray(periodic)
    if flags.shape not in ((), (axes,)) or flags.dtype.kind not in "biu":
        raise ValueError(f"periodic must be True, False or {axes} of them, not {periodic!r}")
    each = flags.tolist() if flags.ndim else [flags.item()] * axes
    return as_vectors(vectors, "cell"), sum([1 << axis for axis, flag in enumerate(each) if flag])
