"""Finds which of many boxes or spheres overlap, in two or three dimensions.

>>> import abut
>>> abut.find_pairs([[0, 0, 2, 2], [1, 1, 3, 3], [5, 5, 6, 6]])
array([[0, 1]])

`find_pairs` and `find_sphere_pairs` search once. A `World` keeps objects from step to step, reports the
contacts that began and ended, and answers queries.
"""

from abut import _core
from abut._pairs import (
    METHODS,
    count_pairs,
    count_sphere_pairs,
    find_pairs,
    find_sphere_pairs,
    iter_pairs,
    iter_sphere_pairs,
)
from abut._world import World, WorldStats

__all__ = [
    "METHODS",
    "World",
    "WorldStats",
    "count_pairs",
    "count_sphere_pairs",
    "find_pairs",
    "find_sphere_pairs",
    "iter_pairs",
    "iter_sphere_pairs",
]
__version__: str = _core.version
