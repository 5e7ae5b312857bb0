"""When moving shapes meet."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abut._pairs import new_search
from abut._shapes import Sets, as_vectors, box_sets, sphere_sets
from abut._space import read_together

Impacts: TypeAlias = NDArray[np.void]

# The ImpactRecord of native/search.cpp.
_IMPACTS = {
    d: np.dtype([("a", np.int64), ("b", np.int64), ("t", np.float64), ("normal", np.float64, (d,))])
    for d in (2, 3)
}


def find_impacts(
    boxes: ArrayLike,
    deltas: ArrayLike,
    other: ArrayLike | None = None,
    other_deltas: ArrayLike | None = None,
    *,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    threads: int = 1,
) -> Impacts:
    """Finds the boxes that meet as each travels in a straight line by its delta, while t goes from 0 to 1.

    Parameters
    ----------
    deltas, other_deltas : array_like, shape (n, D)
        A row for each shape of the set, or one for them all.
    boxes, other, method, touching, margin, threads
        As for `find_pairs`.

    Returns
    -------
    structured ndarray, in ascending (t, a, b)
        `a` and `b` are a pair's rows, `t` is when they first overlap, which is 0 if they start so, and
        `normal` is the unit vector out of `b` at that moment.

    Examples
    --------
    >>> impacts = find_impacts([[0, 0, 1, 1], [10, 0, 11, 1]], [[8, 0], [-16, 0]])
    >>> impacts[["a", "b", "t"]].tolist()
    [(0, 1, 0.375)]
    """
    boxes, deltas, other, other_deltas, margin = read_together(
        boxes=boxes, deltas=deltas, other=other, other_deltas=other_deltas, margin=margin
    )
    return _impacts(box_sets(boxes, other), deltas, other_deltas, method, touching, margin, threads)


def find_sphere_impacts(
    centers: ArrayLike,
    radii: ArrayLike,
    deltas: ArrayLike,
    other_centers: ArrayLike | None = None,
    other_radii: ArrayLike | None = None,
    other_deltas: ArrayLike | None = None,
    *,
    boxes: ArrayLike | None = None,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    threads: int = 1,
) -> Impacts:
    """Like `find_impacts`, for the sets of `find_sphere_pairs`. `other_deltas` goes with `boxes` too."""
    *shapes, deltas, other_deltas, margin = read_together(
        centers=centers,
        radii=radii,
        other_centers=other_centers,
        other_radii=other_radii,
        boxes=boxes,
        deltas=deltas,
        other_deltas=other_deltas,
        margin=margin,
    )
    sets = sphere_sets(*shapes)
    return _impacts(sets, deltas, other_deltas, method, touching, margin, threads)


def _impacts(
    sets: Sets,
    deltas: ArrayLike,
    other_deltas: ArrayLike | None,
    method: str,
    touching: bool,
    margin: float,
    threads: int,
) -> Impacts:
    if (sets[1] is None) != (other_deltas is None):
        raise ValueError("a second set and other_deltas go together")
    moves = as_vectors(deltas, "deltas")
    other_moves = None if other_deltas is None else as_vectors(other_deltas, "other_deltas")
    search = new_search(sets, method, touching, margin, False, threads)
    impacts = search.impacts(moves, other_moves)
    return np.frombuffer(impacts, _IMPACTS[search.dimensions()])
