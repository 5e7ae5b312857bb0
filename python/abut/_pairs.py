"""One-off searches: find the pairs, count them, or go through them in chunks."""

from collections.abc import Generator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abut import _core
from abut._numbers import as_count
from abut._shapes import Shapes, as_boxes, as_spheres
from abut._threads import thread_count

Pairs: TypeAlias = NDArray[np.intp]

METHODS: tuple[str, ...] = _core.methods
"""The values of `method`. All find the same pairs; "auto" is the tuned one."""

_CHUNK_SIZE = 1 << 16


def find_pairs(
    boxes: ArrayLike,
    other: ArrayLike | None = None,
    *,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    sorted: bool = False,
    threads: int = 1,
) -> Pairs:
    """Finds the boxes that overlap, within one set or between two.

    Parameters
    ----------
    boxes : array_like, shape (n, 4) or (n, 6)
        A box a row, mins then maxes, as `shapely.bounds` gives them. Contiguous float32 and float64 arrays
        are read in place.
    other : array_like, shape (k, 4) or (k, 6), optional
        A second set. Each pair then has one box from each.
    method : str
        One of `METHODS`.
    touching : bool
        Whether boxes that only touch count as overlapping.
    margin : float
        Grows every box, so that boxes up to twice this far apart pair.
    sorted : bool
        Whether to sort the rows. Otherwise their order is arbitrary, but the same on every run.
    threads : int
        The most threads to use; 0 or -1 for every core.

    Returns
    -------
    ndarray of intp, shape (m, 2)
        A row (i, j) for each pair. Within one set i < j; with two, i indexes `boxes` and j `other`.

    Raises
    ------
    ValueError
        For a NaN, a min above its max, or a value that float64 cannot hold. The message names the row.

    Examples
    --------
    >>> find_pairs([[0, 0, 2, 2], [1, 1, 3, 3], [3, 3, 4, 4]], sorted=True)
    array([[0, 1],
           [1, 2]])
    """
    return _as_pairs(_search(_box_sets(boxes, other), method, touching, margin, threads, sorted).find())


def count_pairs(
    boxes: ArrayLike,
    other: ArrayLike | None = None,
    *,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    threads: int = 1,
) -> int:
    """How many pairs `find_pairs` would give, without storing them."""
    return _search(_box_sets(boxes, other), method, touching, margin, threads).count()


def iter_pairs(
    boxes: ArrayLike,
    other: ArrayLike | None = None,
    *,
    chunk_size: int = _CHUNK_SIZE,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    threads: int = 1,
) -> Generator[Pairs, None, None]:
    """Yields the rows of `find_pairs` in order, `chunk_size` at a time, in memory that does not grow.

    The search goes only as far as you read, and ends when the generator is closed or dropped. It works on a
    copy of the boxes, so you may change them meanwhile. Bad input raises at once.
    """
    sets = [shapes.copy() for shapes in _box_sets(boxes, other)]
    return _chunks(_search(sets, method, touching, margin, threads), chunk_size)


def find_sphere_pairs(
    centers: ArrayLike,
    radii: ArrayLike,
    other_centers: ArrayLike | None = None,
    other_radii: ArrayLike | None = None,
    *,
    boxes: ArrayLike | None = None,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    sorted: bool = False,
    threads: int = 1,
) -> Pairs:
    """Finds the circles or spheres that overlap each other, a second set of them, or boxes.

    The points within a distance r of each other are `find_sphere_pairs(points, r / 2)`.

    Parameters
    ----------
    centers : array_like, shape (n, 2) or (n, 3)
    radii : float or array_like, shape (n,)
    other_centers, other_radii : optional
        A second set of spheres.
    boxes : array_like, shape (k, 4) or (k, 6), optional
        A second set, of boxes.
    method, touching, margin, sorted, threads
        As for `find_pairs`.

    Returns
    -------
    ndarray of intp, shape (m, 2)
        A row (i, j) for each pair. Within one set i < j; with two, i indexes `centers`.

    Raises
    ------
    ValueError
        For a negative radius, a NaN or an infinity. The message names the row.

    Examples
    --------
    >>> find_sphere_pairs([[0, 0], [3, 4], [9, 9]], 2.5)
    array([[0, 1]])
    """
    sets = _sphere_sets(centers, radii, other_centers, other_radii, boxes)
    return _as_pairs(_search(sets, method, touching, margin, threads, sorted).find())


def count_sphere_pairs(
    centers: ArrayLike,
    radii: ArrayLike,
    other_centers: ArrayLike | None = None,
    other_radii: ArrayLike | None = None,
    *,
    boxes: ArrayLike | None = None,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    threads: int = 1,
) -> int:
    """How many pairs `find_sphere_pairs` would give, without storing them."""
    sets = _sphere_sets(centers, radii, other_centers, other_radii, boxes)
    return _search(sets, method, touching, margin, threads).count()


def iter_sphere_pairs(
    centers: ArrayLike,
    radii: ArrayLike,
    other_centers: ArrayLike | None = None,
    other_radii: ArrayLike | None = None,
    *,
    boxes: ArrayLike | None = None,
    chunk_size: int = _CHUNK_SIZE,
    method: str = "auto",
    touching: bool = True,
    margin: float = 0.0,
    threads: int = 1,
) -> Generator[Pairs, None, None]:
    """Yields the rows of `find_sphere_pairs` in chunks, as `iter_pairs` does."""
    sets = [shapes.copy() for shapes in _sphere_sets(centers, radii, other_centers, other_radii, boxes)]
    return _chunks(_search(sets, method, touching, margin, threads), chunk_size)


def _box_sets(boxes: ArrayLike, other: ArrayLike | None) -> list[Shapes]:
    first = as_boxes(boxes, "boxes")
    return [first] if other is None else [first, as_boxes(other, "other")]


def _sphere_sets(
    centers: ArrayLike,
    radii: ArrayLike,
    other_centers: ArrayLike | None,
    other_radii: ArrayLike | None,
    boxes: ArrayLike | None,
) -> list[Shapes]:
    first = as_spheres(centers, radii)
    if other_centers is None and other_radii is None:
        return [first] if boxes is None else [first, as_boxes(boxes, "boxes")]
    if other_centers is None or other_radii is None or boxes is not None:
        raise ValueError("a second set is either other_centers with other_radii, or boxes")
    return [first, as_spheres(other_centers, other_radii, "other_")]


def _search(
    sets: list[Shapes], method: str, touching: bool, margin: float, threads: int, sorted: bool = False
) -> _core.Search:
    dimensions = sets[0].dimensions or sets[-1].dimensions or 2
    widest = np.result_type(*(shapes.table for shapes in sets))
    first, *second = (shapes.native(dimensions, widest) for shapes in sets)
    return _core.Search(
        first,
        second[0] if second else None,
        method=_method_number(method),
        touching=bool(touching),
        margin=float(margin),
        sorted=bool(sorted),
        threads=thread_count(threads),
    )


def _method_number(method: str) -> int:
    name = str(method).replace("_", "-")
    if name not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    return METHODS.index(name)


def _as_pairs(records: NDArray[np.uint8]) -> Pairs:
    return records.view(np.intp).reshape(-1, 2)


def _chunks(search: _core.Search, chunk_size: int) -> Generator[Pairs, None, None]:
    def generate(chunks: _core.Chunks, records: NDArray[np.uint8]) -> Generator[Pairs, None, None]:
        while records.size:
            yield _as_pairs(records)
            records = chunks.next()

    chunks = search.chunks(as_count(chunk_size, "chunk_size", 1))
    return generate(chunks, chunks.next())  # the first chunk is read now, so that bad input raises now
