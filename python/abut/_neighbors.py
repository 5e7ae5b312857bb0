"""Neighbour lists, by the conventions that ASE, matscipy and vesin share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abut import _core
from abut._cell import as_cell
from abut._shapes import as_sizes, as_vectors
from abut._space import read_together
from abut._threads import thread_count

# One entry of each quantity, in the order in which the compiled module takes them.
_ENTRIES: dict[int, dict[str, np.dtype[Any]]] = {
    axes: {
        "i": np.dtype(np.int32),
        "j": np.dtype(np.int32),
        "S": np.dtype((np.int32, axes)),
        "D": np.dtype((np.float64, axes)),
        "d": np.dtype(np.float64),
    }
    for axes in (2, 3)
}
_LETTERS = frozenset(_ENTRIES[3])


def neighbors(
    points: ArrayLike,
    cutoff: ArrayLike,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike = True,
    quantities: str = "ij",
    full: bool = False,
    threads: int = 1,
) -> tuple[NDArray[Any], ...]:
    """Lists the pairs of points that are less than a cutoff apart, in open or periodic space.

    Parameters
    ----------
    points : array_like, shape (n, 2) or (n, 3)
        They may lie anywhere, in the cell or outside it.
    cutoff : float or array_like, shape (n,)
        The test is `d < cutoff`, or with one for each point `d < cutoff[i] + cutoff[j]`.
    cell : array_like, shape (D, D) or (D,), optional
        The lattice vectors as rows, or a length for each axis. Without it, space is open.
    periodic : bool, or D of them
        Which of the vectors repeat. The others are not used, and may be zero. Flags that are given for
        each axis need a cell if one of them is set.
    quantities : str
        A letter for each array to return: the rows `i` and `j`, the shift `S`, the vector
        `D = points[j] - points[i] + S @ cell`, and its length `d`.
    full : bool
        Whether to list (j, i, -S) beside each (i, j, S), as ASE and matscipy do. A half list has i < j, or
        i == j and a positive first entry of S that is not 0.
    threads : int
        The most threads to use; 0 or -1 for every core.

    Returns
    -------
    tuple of ndarray
        An array for each letter, with the entries grouped by ascending i. `i`, `j` and `S` are int32, and
        `D` and `d` float64. Every image counts, so a point may be its own neighbour.

    Examples
    --------
    >>> i, j, S, d = neighbors([[0.5, 0], [9.5, 0]], 2, cell=[10, 10], quantities="ijSd")
    >>> i.tolist(), j.tolist(), S.tolist(), d.tolist()
    ([0], [1], [[-1, 0]], [1.0])
    """
    if not _LETTERS.issuperset(quantities):
        raise ValueError(f"quantities must be letters of 'ijSDd', not {quantities!r}")
    if cell is None and periodic is not True and np.any(periodic):
        raise ValueError(f"periodic is {periodic!r}, but there is no cell; pass cell, or periodic=False")
    points, cutoff, cell, periodic = read_together(points=points, cutoff=cutoff, cell=cell, periodic=periodic)
    table = as_vectors(points, "points")
    table.require_valid()
    vectors, periodic_axes = (None, 0) if cell is None else as_cell(cell, periodic)
    entries = _ENTRIES[table.dimensions() or (3 if vectors is None else vectors.dimensions())]
    sizes = as_sizes(cutoff, "cutoff", len(table))
    one, each = (
        (sizes, None) if isinstance(sizes, float) else (0.0, np.require(sizes, np.float64, ["C", "A"]))
    )

    finder = _core.Neighbors()
    length = finder.search(table, one, each, vectors, periodic_axes, bool(full), thread_count(threads))
    arrays = {letter: np.empty(length, entries[letter]) for letter in quantities}
    finder.write(*map(arrays.get, entries))
    return tuple(map(arrays.__getitem__, quantities))
