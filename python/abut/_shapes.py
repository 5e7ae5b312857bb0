"""Boxes and spheres as tables whose rows the compiled library can read in place."""

from collections.abc import Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from abut import _core
from abut._numbers import Floats, as_floats, narrowed, try_narrowing


@dataclass(frozen=True)
class Shapes:
    """A row is a box's mins and maxes, or a sphere's centre and radius."""

    table: Floats
    spheres: bool
    name: str
    dimensions: int | None  # None for a bare [], which fits any

    def __len__(self) -> int:
        return len(self.table)

    def copy(self) -> "Shapes":
        return replace(self, table=self.table.copy())

    def native(self, dimensions: int, dtype: np.dtype[Any]) -> _core.Shapes:
        if self.dimensions not in (None, dimensions):
            raise ValueError(f"{self.name} must be {dimensions}D here, not {self.dimensions}D")
        columns = dimensions + 1 if self.spheres else 2 * dimensions
        table = packed(self.table.reshape(len(self), columns), dtype, self.name)
        return _core.Shapes(table, self.spheres, self.name)


def as_boxes(boxes: ArrayLike, name: str) -> Shapes:
    table = as_table(boxes, name, (4, 6), "mins then maxes")
    return Shapes(table, False, name, table.shape[1] // 2 or None)


def as_spheres(centers: ArrayLike, radii: ArrayLike, prefix: str = "") -> Shapes:
    """`prefix` starts the names of both of the user's arguments."""
    points = as_table(centers, f"{prefix}centers", (2, 3), "a point a row")
    sizes = as_floats(radii, f"{prefix}radii")
    count, dimensions = points.shape
    if sizes.shape not in ((), (count,), (count, 1)):
        raise ValueError(f"{prefix}radii must be one number or have shape ({count},), not {sizes.shape}")
    if sizes.ndim == 0 and not sizes >= 0:
        raise ValueError(f"{prefix}radii ({sizes}) must be zero or more")

    # A radius such as 2 or 0.5 is no reason to widen float32 centres.
    is_narrow = points.dtype == np.float32 and not try_narrowing(sizes, points.dtype)[1].any()
    table = np.empty((count, dimensions + 1), np.float32 if is_narrow else np.float64)
    table[:, :-1] = points
    table[:, -1] = sizes.reshape(-1)
    return Shapes(table, True, f"{prefix}centers and {prefix}radii", dimensions or None)


def as_table(values: ArrayLike, name: str, widths: tuple[int, ...], meaning: str) -> Floats:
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


def packed(table: Floats, dtype: np.dtype[Any], name: str) -> Floats:
    """The table with its rows back to back and in `dtype`; itself, if it is so already."""
    if table.dtype.itemsize > dtype.itemsize:
        table = narrowed(table, dtype, name)
    if table.dtype == dtype and table.flags.c_contiguous and table.flags.aligned:
        return table
    return np.array(table, dtype, order="C")
