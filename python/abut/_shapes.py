"""Boxes, spheres and vectors as tables for the compiled library.

The compiled module reads plain arrays and lists itself, in a fraction of a microsecond. It declines anything
else, which is converted here, or refused with the reason. `_space` has read any frames already.
"""

from collections.abc import Sized
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from abut import _core
from abut._numbers import EXACT_INTEGERS, Floats, as_floats

Sets: TypeAlias = tuple[_core.Table, _core.Table | None]


def as_boxes(boxes: ArrayLike, name: str) -> _core.Table:
    table = _core.plain_boxes(boxes, name)
    if table is None:
        table = _core.plain_boxes(box_array(boxes, name), name)
        assert table is not None
    return table


def as_spheres(centers: ArrayLike, radii: ArrayLike, prefix: str = "") -> _core.Table:
    """`prefix` starts the names of both of the user's arguments."""
    name = f"{prefix}centers and {prefix}radii" if prefix else "centers and radii"
    table = _core.plain_spheres(centers, radii, name)
    if table is None:
        points = point_array(centers, f"{prefix}centers")
        table = _core.plain_spheres(points, as_sizes(radii, f"{prefix}radii", len(points)), name)
        assert table is not None
    return table


def as_vectors(vectors: ArrayLike, name: str, dimensions: int = 0) -> _core.Table:
    """With no `dimensions`, either will do."""
    table = _core.plain_vectors(vectors, dimensions, name)
    if table is None:
        table = _core.plain_vectors(point_array(vectors, name, dimensions), dimensions, name)
        assert table is not None
    return table


def box_sets(boxes: ArrayLike, other: ArrayLike | None) -> Sets:
    return as_boxes(boxes, "boxes"), None if other is None else as_boxes(other, "other")


def sphere_sets(
    centers: ArrayLike,
    radii: ArrayLike,
    other_centers: ArrayLike | None,
    other_radii: ArrayLike | None,
    boxes: ArrayLike | None,
) -> Sets:
    first = as_spheres(centers, radii)
    if other_centers is None and other_radii is None:
        return first, None if boxes is None else as_boxes(boxes, "boxes")
    if other_centers is None or other_radii is None or boxes is not None:
        raise ValueError(SECOND_SET_OF_SPHERES)
    return first, as_spheres(other_centers, other_radii, "other_")


SECOND_SET_OF_SPHERES = "a second set is either other_centers with other_radii, or boxes"


def box_array(boxes: ArrayLike, name: str) -> Floats:
    return _as_table(boxes, name, (4, 6), "mins then maxes")


def point_array(points: ArrayLike, name: str, dimensions: int = 0) -> Floats:
    return _as_table(points, name, (dimensions,) if dimensions else (2, 3), "a point a row")


def as_sizes(values: ArrayLike, name: str, rows: int) -> float | Floats:
    """Radii or cutoffs: one number, or one a row."""
    if (type(values) is float or type(values) is int) and 0 <= values < EXACT_INTEGERS:
        return float(values)
    sizes = as_floats(values, name)
    if sizes.shape not in ((), (rows,), (rows, 1)):
        raise ValueError(f"{name} must be one number or have shape ({rows},), not {sizes.shape}")
    if sizes.ndim > 0:
        return sizes.reshape(-1)
    if not sizes >= 0:
        raise ValueError(f"{name} ({sizes}) must be zero or more")
    return float(sizes)


def _as_table(values: Any, name: str, widths: tuple[int, ...], meaning: str) -> Floats:
    """A 2D array with one of the widths. One row may come without its brackets, and [] has width 0."""
    if isinstance(values, list | tuple) and len(values) in widths and not isinstance(values[0], Sized):
        values = [values]  # before converting, so that a bad value is in row 0
    elif isinstance(values, np.ndarray) and values.ndim == 1 and len(values) in widths:
        values = values[np.newaxis]
    table = as_floats(values, name)
    if table.shape == (0,):
        return table.reshape(0, 0).astype(np.float32)  # so that it widens nothing that it meets
    if table.ndim not in (1, 2) or table.shape[-1] not in widths:
        wanted = " or ".join(f"(n, {width})" for width in widths)
        raise ValueError(f"{name} must have shape {wanted}, {meaning}, not {table.shape}")
    return np.atleast_2d(table)
