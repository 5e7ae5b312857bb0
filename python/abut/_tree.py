"""An index that is built once and never changes, with arrays in and out."""

import math
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abut import _core
from abut._numbers import Floats, as_count
from abut._queries import Records, RecordTypes, as_limit, as_offsets, read_beside, require_measurable
from abut._shapes import as_boxes, as_spheres, as_vectors
from abut._space import Space, are_plain
from abut._threads import thread_count

_RECORDS = RecordTypes(("index", np.int64))


class Tree:
    """An index of boxes, spheres or points that is built once and never changes.

    It has the queries of a `World`, without filters. Each takes a row for each query, or one row without its
    brackets, and returns a structured array with a record for each shape found: `row` is the query's row, and
    `index` is the shape's row in what the tree was built from. Ties go to the lowest `index`.

    A tree keeps a copy of its shapes, and can be pickled. Any number of threads may query it at once.

    Parameters
    ----------
    boxes : (n, 4) or (n, 6)
        Mins then maxes. Float32 makes a smaller and faster tree. It still answers a query that float32 cannot
        hold without rounding it, by building a float64 tree when the first such query comes.
    touching
        Whether a shape that only touches counts in a query or a cast.
    threads
        At most this many build the tree and answer each batch; 0 or -1 is every core.

    Examples
    --------
    >>> tree = Tree([[0, 0, 2, 2], [5, 5, 6, 6], [1, 1, 3, 3]])
    >>> tree.query_boxes([2.5, 2.5, 9, 9])["index"].tolist()
    [1, 2]
    >>> Tree.from_points([[0, 0], [3, 4]]).nearest([6, 8]).tolist()
    [(0, 1, 5.0)]
    """

    _space = Space()  # what the shapes' frames have stated
    _checks_plain_rows = False
    _rows: Floats = np.empty(0)  # a copy of the shapes

    def __init__(self, boxes: ArrayLike, *, touching: bool = True, threads: int = 1) -> None:
        space, (boxes,) = self._read(boxes=boxes)
        self._build("boxes", as_boxes(boxes, "boxes"), space, touching, threads)

    @classmethod
    def from_points(cls, points: ArrayLike, *, touching: bool = True, threads: int = 1) -> "Tree":
        """A tree of points, each of which counts as a box with no size."""
        tree = cls.__new__(cls)
        space, (points,) = tree._read(points=points)
        tree._build("points", as_vectors(points, "points"), space, touching, threads)
        return tree

    @classmethod
    def from_spheres(
        cls, centers: ArrayLike, radii: ArrayLike, *, touching: bool = True, threads: int = 1
    ) -> "Tree":
        """A tree of circles or spheres. `radii` is an array or one number."""
        tree = cls.__new__(cls)
        space, (centers, radii) = tree._read(centers=centers, radii=radii)
        tree._build("spheres", as_spheres(centers, radii), space, touching, threads)
        return tree

    @property
    def dimensions(self) -> int:
        """2 or 3. It is 0 for a tree that was built from a bare [], which takes queries of either."""
        return self._dimensions

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type in which coordinates are kept."""
        return self._rows.dtype

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<abut.Tree of {len(self)} {self._kind}, {self._dimensions}D, {self.dtype}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_natives": {}}

    def query_boxes(self, boxes: ArrayLike) -> Records:
        """The shapes that overlap each box, in ascending `row` and `index`."""
        _, (boxes,) = self._read(boxes=boxes)
        return self._query(as_boxes(boxes, "boxes"))

    def query_spheres(self, centers: ArrayLike, radii: ArrayLike) -> Records:
        """The shapes that overlap each sphere, in ascending `row` and `index`. A radius may be 0."""
        _, (centers, radii) = self._read(centers=centers, radii=radii)
        return self._query(as_spheres(centers, radii))

    def query_planes(self, normals: ArrayLike, offsets: ArrayLike) -> NDArray[np.int64]:
        """The index of each shape that does not lie wholly outside one of the planes, in ascending order.

        The planes bound one region, such as a frustum. Each keeps the points p with `normal @ p <= offset`.
        """
        _, (normals,) = self._read(normals=normals)
        directions = as_vectors(normals, "normals", self._dimensions)
        limits, fit_float = as_offsets(offsets)
        _, native = self._native_for(directions, in_double=not fit_float)
        return np.sort(np.frombuffer(native.query_planes(directions, limits), np.int64))

    def raycast(self, origins: ArrayLike, deltas: ArrayLike, *, all_hits: bool = False) -> Records:
        """The first shape on each segment from origin to origin + delta; with `all_hits`, all, in order.

        Beside `row` and `index`, a record has `t`, from 0 to 1 along the delta, and the `normal` there. For a
        start inside a shape, `t` is 0 and `depth` is how far to go along the normal to only touch it. A ray
        that hits nothing has no record. One origin may serve many deltas, or one delta many origins.
        """
        starts, moves = self._rays(origins, deltas)
        axes, native = self._native_for(starts, moves)
        return np.frombuffer(native.raycast(starts, moves, bool(all_hits)), _RECORDS.hit_with_depth[axes])

    def raycast_any(self, origins: ArrayLike, deltas: ArrayLike) -> NDArray[np.bool_]:
        """Whether each ray hits anything, which is quicker to find out than what it hits first."""
        starts, moves = self._rays(origins, deltas)
        _, native = self._native_for(starts, moves)
        return np.frombuffer(native.raycast_any(starts, moves), np.bool_)

    def cast_boxes(self, boxes: ArrayLike, deltas: ArrayLike, *, all_hits: bool = False) -> Records:
        """Like `raycast`, for boxes that move by their deltas."""
        _, (boxes, deltas) = self._read(boxes=boxes, deltas=deltas)
        return self._cast(as_boxes(boxes, "boxes"), deltas, all_hits)

    def cast_spheres(
        self, centers: ArrayLike, radii: ArrayLike, deltas: ArrayLike, *, all_hits: bool = False
    ) -> Records:
        """Like `raycast`, for spheres that move by their deltas."""
        _, (centers, radii, deltas) = self._read(centers=centers, radii=radii, deltas=deltas)
        return self._cast(as_spheres(centers, radii), deltas, all_hits)

    def nearest(self, points: ArrayLike, k: int = 1, *, max_distance: float = math.inf) -> Records:
        """Up to `k` shapes for each point, nearest first: `row`, `index` and `distance` (0 inside).

        Shapes that are farther than `max_distance` are left out.
        """
        space, (points, limit) = self._read(points=points, max_distance=max_distance)
        vectors = as_vectors(points, "points", self._dimensions)
        _, native = self._native_for(vectors)
        found = np.frombuffer(
            native.nearest(vectors, as_count(k, "k", 0), as_limit(limit)), _RECORDS.neighbor
        )
        if self._checks_plain_rows or space is not self._space:
            require_measurable(space, found)
        return found

    def _build(
        self,
        kind: Literal["boxes", "spheres", "points"],
        shapes: _core.Table,
        space: Space,
        touching: bool,
        threads: int,
    ) -> None:
        self._kind = kind
        self._space = space.owned_by("the tree")
        self._checks_plain_rows = space.checks_plain_rows()
        self._touching = bool(touching)
        self._threads = threads
        self._dimensions = shapes.dimensions()
        self._is_double = shapes.is_double()
        axes = self._dimensions or 2
        self._natives = {(axes, self._is_double): self._new_native(shapes, axes, self._is_double)}
        values: Floats = np.frombuffer(shapes.values(), np.float64 if self._is_double else np.float32)
        self._rows = values.reshape(len(shapes), -1) if len(shapes) else values

    def _new_native(self, shapes: _core.Table, axes: int, in_double: bool) -> _core.Tree:
        return _core.Tree(shapes, axes, in_double, self._touching, thread_count(self._threads))

    def _native_for(
        self, starts: _core.Table, deltas: _core.Table | None = None, *, in_double: bool = False
    ) -> tuple[int, _core.Tree]:
        """The queries' dimensions, and a compiled tree that can hold their numbers."""
        axes = self._dimensions or starts.dimensions() or 2
        fits_float = not (self._is_double or in_double) and starts.fits_float()
        key = axes, not (fits_float and (deltas is None or deltas.fits_float()))
        if key not in self._natives:  # threads that both come here each build one, and either will do
            self._natives[key] = self._new_native(self._shapes(), *key)
        return axes, self._natives[key]

    def _shapes(self) -> _core.Table:
        if self._kind == "boxes" or len(self) == 0:
            return as_boxes(self._rows, "boxes")
        if self._kind == "points":
            return as_vectors(self._rows, "points")
        return as_spheres(self._rows[:, :-1], self._rows[:, -1])

    def _read(self, **arguments: Any) -> tuple[Space, Iterable[Any]]:
        """The arguments' values with x first, and what they and the tree's shapes state together."""
        if not self._checks_plain_rows and are_plain(*arguments.values()):
            return self._space, arguments.values()
        return read_beside(self._space, arguments, "the tree" if len(self._rows) else "")

    def _rays(self, origins: ArrayLike, deltas: ArrayLike) -> tuple[_core.Table, _core.Table]:
        _, (origins, deltas) = self._read(origins=origins, deltas=deltas)
        return as_vectors(origins, "origins", self._dimensions), as_vectors(
            deltas, "deltas", self._dimensions
        )

    def _query(self, shapes: _core.Table) -> Records:
        _, native = self._native_for(shapes)
        return np.frombuffer(native.query(shapes), _RECORDS.found)

    def _cast(self, shapes: _core.Table, deltas: ArrayLike, all_hits: bool) -> Records:
        moves = as_vectors(deltas, "deltas", self._dimensions)
        axes, native = self._native_for(shapes, moves)
        return np.frombuffer(native.cast(shapes, moves, bool(all_hits)), _RECORDS.hit_with_depth[axes])
