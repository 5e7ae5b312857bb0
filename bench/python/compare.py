"""Times abut against SciPy's cKDTree.query_pairs and Shapely's STRtree.query, and checks that they agree.

Each side builds its index and returns an array of pairs, on one thread. Shapely is handed ready-made
geometries; in the last row abut is too, so its time includes shapely.bounds. Shapely has no search of one
set: there its result has each pair twice and each box with itself. With two sets, the outputs are equal.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from measure import least_times, parser_for, publish, require
from numpy.typing import NDArray
from scipy.spatial import cKDTree

import abut

Array = NDArray[Any]


@dataclass
class Case:
    name: str
    peer_name: str
    peer: Callable[[], Array]
    ours: Callable[[], Array]
    as_pairs: Callable[[Array], Array]  # the peer's result in abut's form; not timed


def points_case(n: int, dimensions: int, rng: np.random.Generator) -> Case:
    points = rng.random((n, dimensions))
    unit_ball = math.pi if dimensions == 2 else 4 / 3 * math.pi
    distance = (4 / (n * unit_ball)) ** (1 / dimensions)  # four neighbours, so two pairs a point
    return Case(
        f"points {dimensions}D",
        "cKDTree.query_pairs",
        lambda: cKDTree(points).query_pairs(distance, output_type="ndarray"),
        lambda: abut.find_sphere_pairs(points, distance / 2),
        lambda pairs: pairs,
    )


def random_boxes(n: int, rng: np.random.Generator) -> Array:
    mins = rng.random((n, 2))
    return np.hstack([mins, mins + rng.uniform(0.5, 1.5, (n, 2)) / math.sqrt(n)])


def box_cases(n: int, rng: np.random.Generator) -> Iterator[Case]:
    boxes, others = random_boxes(n, rng), random_boxes(n, rng)
    polygons, other_polygons = shapely.box(*boxes.T), shapely.box(*others.T)
    yield Case(
        "boxes, one set",
        "STRtree.query",
        lambda: shapely.STRtree(polygons).query(polygons),
        lambda: abut.find_pairs(boxes),
        lambda both_ways: both_ways.T[both_ways[0] < both_ways[1]],
    )
    yield Case(
        "boxes, two sets",
        "STRtree.query",
        lambda: shapely.STRtree(other_polygons).query(polygons),
        lambda: abut.find_pairs(boxes, others),
        np.transpose,
    )
    yield Case(
        "geometries, two sets",
        "STRtree.query",
        lambda: shapely.STRtree(other_polygons).query(polygons),
        lambda: abut.find_pairs(shapely.bounds(polygons), shapely.bounds(other_polygons)),
        np.transpose,
    )


def in_order(pairs: Array) -> Array:
    return pairs[np.lexsort((pairs[:, 1], pairs[:, 0]))]


def compared(case: Case, runs: int) -> list[str]:
    found = case.ours()
    require(np.array_equal(in_order(found), in_order(case.as_pairs(case.peer()))), case.name)
    theirs, ours = least_times([case.peer, case.ours], runs)
    times = [f"{1e3 * theirs:.1f}", f"{1e3 * ours:.1f}", f"{theirs / ours:.1f}x"]
    return [case.name, f"{len(found):,}", f"`{case.peer_name}`", *times]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("-n", type=int, default=200_000, help="items in a set (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=5, help="the best of this many (default: %(default)s)")
    arguments = parser.parse_args()
    if min(arguments.n, arguments.runs) < 1:
        parser.error("-n and --runs must be 1 or more")
    n, rng = arguments.n, np.random.default_rng(1)

    cases = [points_case(n, 2, rng), points_case(n, 3, rng), *box_cases(n, rng)]
    headings = [f"{n:,} items, float64", "Pairs", "Peer", "Peer, ms", "abut, ms", "Lead"]
    publish(arguments.output, "python-compare", headings, (compared(case, arguments.runs) for case in cases))


if __name__ == "__main__":
    main()
