"""What the queries of a World and of a Tree share: the records that they return, and some checks."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abut._numbers import as_floats, unit_of
from abut._space import Space, read_into, reject_distance_on_globe, require_one_unit

Records: TypeAlias = NDArray[np.void]


class RecordTypes:
    """The dtypes of what native/queries.hpp writes. `names` are the fields that say which shape was found."""

    def __init__(self, *names: tuple[str, type]) -> None:
        found = [("row", np.int64), *names]
        hits: dict[int, list[Any]] = {
            axes: [*found, ("t", np.float64), ("normal", np.float64, (axes,))] for axes in (2, 3)
        }
        self.found = np.dtype(found)
        self.neighbor = np.dtype([*found, ("distance", np.float64)])
        self.hit = {axes: np.dtype(fields) for axes, fields in hits.items()}
        self.hit_with_depth = {
            axes: np.dtype([*fields, ("depth", np.float64)]) for axes, fields in hits.items()
        }


def read_beside(space: Space, arguments: dict[str, Any], held_by: str) -> tuple[Space, Iterable[Any]]:
    """The arguments' values with x first, and what they state together with `space`.

    `held_by` names what holds the shapes that `space` describes, or is empty if there are none.
    """
    if not (space.x_first or space.reordered) and held_by:
        space = space._replace(unnamed=held_by)
    space, readings = read_into(space, arguments)
    return space, [each.values for each in readings]


def as_limit(max_distance: Any) -> float:
    """The `max_distance` of `nearest`."""
    if type(max_distance) is not float:
        max_distance = as_floats(max_distance, "max_distance")
        if max_distance.ndim > 0:
            raise ValueError(f"max_distance must be one number, not an array of shape {max_distance.shape}")
    if not max_distance >= 0:
        raise ValueError(f"max_distance ({max_distance}) must be zero or more")
    return float(max_distance)


def require_measurable(space: Space, found: Records) -> None:
    """Refuses the distances of `nearest` where the axes have no common measure."""
    # What a point lies in is nearest by any measure.
    if (space.on_globe or space.has_several_units()) and found["distance"].any():
        if space.on_globe:
            reject_distance_on_globe("what nearest measures", space)
        require_one_unit("what nearest measures", space)


def as_offsets(offsets: ArrayLike) -> tuple[list[float], bool]:
    """The offsets of `query_planes`, and whether float32 can hold them."""
    if unit_of(offsets):
        raise ValueError("offsets must be plain numbers, in the unit of the shapes")
    values = as_floats(offsets, "offsets")
    if values.ndim > 1:
        raise ValueError(f"offsets must have one number for each normal, not shape {values.shape}")
    with np.errstate(over="ignore", under="ignore"):
        fit_float = np.array_equal(values.astype(np.float32), values)
    return values.reshape(-1).tolist(), fit_float
