"""Objects that persist from step to step, with arrays in and out."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from abut import _core
from abut._numbers import Floats, Words, as_count, as_words
from abut._shapes import Shapes, as_boxes, as_spheres, as_table, packed
from abut._threads import thread_count

Records: TypeAlias = NDArray[np.void]

_ALL = -1  # as a mask: every bit
_NATIVE_WORLDS: dict[tuple[int, np.dtype[Any]], "type[_core._World]"] = {
    (2, np.dtype(np.float32)): _core.World2f,
    (3, np.dtype(np.float32)): _core.World3f,
    (2, np.dtype(np.float64)): _core.World2d,
    (3, np.dtype(np.float64)): _core.World3d,
}

# The records of native/locked_world.hpp.
_FOUND = [("row", np.int64), ("id", np.uint64), ("user", np.uint64)]
_NEIGHBOR = np.dtype([*_FOUND, ("distance", np.float64)])
_HITS = {d: np.dtype([*_FOUND, ("t", np.float64), ("normal", np.float64, (d,))]) for d in (2, 3)}
_ATTRIBUTES = np.dtype([(name, np.uint64) for name in ("category", "mask", "group", "user")])


@dataclass(frozen=True)
class WorldStats:
    """What a world holds, and what its last step did. Only `changed` is the same in every release.

    Attributes
    ----------
    bytes
        Held on the heap.
    strategy
        How the step came by the pairs that it tested: "around_changes", "near_pairs" or "everything".
    changed
        Objects that were added, removed, moved or given a new filter.
    tests
        Pairs of objects tested.
    """

    bytes: int
    strategy: str
    changed: int
    tests: int


class World:
    """Boxes and spheres that persist, with the contacts that begin and end at each step, and queries.

    Every method works on a batch: a row for each object or query, or one row without its brackets. A bad row
    raises ValueError and leaves the world as it was. Threads may share a world; their calls take turns.

    Queries see every change at once, with no `step`, and ignore `margin`. Each takes `mask`, the categories
    to look for, and `ignore`, an id to skip, either as one value or one a row. Each returns a structured
    array with a record for each object found: `row` is the query's row, `id` and `user` are the object's.

    Parameters
    ----------
    dimensions : 2 or 3
    dtype : float64 or float32
        A float32 world refuses a value that it would have to round.
    touching, margin, threads
        As for `find_pairs`.

    Examples
    --------
    >>> world = World(2)
    >>> ids = world.add_boxes([[0, 0, 2, 2], [1, 1, 3, 3]], user=[10, 11])
    >>> world.step()
    >>> world.began(users=True).tolist()
    [[10, 11]]
    """

    def __init__(
        self,
        dimensions: int = 2,
        dtype: DTypeLike = np.float64,
        *,
        touching: bool = True,
        margin: float = 0.0,
        threads: int = 1,
    ) -> None:
        self._dtype = np.dtype(dtype)
        native = _NATIVE_WORLDS.get((dimensions, self._dtype))
        if native is None:
            raise ValueError(
                f"a world is 2D or 3D, in float32 or float64, not {dimensions}D in {self._dtype}"
            )
        self._dimensions = int(dimensions)
        self._native = native(bool(touching), float(margin), thread_count(threads))

    @property
    def dimensions(self) -> int:
        """2 or 3."""
        return self._dimensions

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type in which coordinates are kept."""
        return self._dtype

    def __len__(self) -> int:
        return self._native.size()

    def __contains__(self, id: object) -> bool:
        return isinstance(id, int | np.integer) and 0 <= int(id) < 2**64 and bool(self.contains(int(id))[0])

    def __repr__(self) -> str:
        return f"<abut.World of {len(self)} objects, {self._dimensions}D, {self._dtype}>"

    def __copy__(self) -> "World":
        """An independent world that behaves as this one would, future ids included."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.copy())
        return twin

    def add_boxes(
        self,
        boxes: ArrayLike,
        *,
        category: ArrayLike = 1,
        mask: ArrayLike = _ALL,
        group: ArrayLike = 0,
        user: ArrayLike = 0,
    ) -> Words:
        """Adds boxes, mins then maxes, and returns their ids. An id is never 0, and never reissued.

        Two objects can pair if the `category` of each shares a bit with the `mask` of the other, unless they
        have the same `group` and it is not 0. `user` is any number of yours, such as a row of your own table.
        Each of the four is one integer, or one a row.
        """
        return self._add(as_boxes(boxes, "boxes"), category, mask, group, user)

    def add_spheres(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        *,
        category: ArrayLike = 1,
        mask: ArrayLike = _ALL,
        group: ArrayLike = 0,
        user: ArrayLike = 0,
    ) -> Words:
        """Adds circles or spheres, as `add_boxes` does boxes. `radii` is an array or one number."""
        return self._add(as_spheres(centers, radii), category, mask, group, user)

    def move_boxes(self, ids: ArrayLike, boxes: ArrayLike) -> None:
        """Gives each object the box in its row."""
        self._move(ids, as_boxes(boxes, "boxes"))

    def move_spheres(self, ids: ArrayLike, centers: ArrayLike, radii: ArrayLike) -> None:
        """Gives each object the sphere in its row."""
        self._move(ids, as_spheres(centers, radii))

    def remove(self, ids: ArrayLike) -> None:
        """Removes objects; an id may be listed twice. The next step reports their contacts as ended."""
        self._native.remove(_as_ids(ids))

    def clear(self) -> None:
        """Removes every object."""
        self._native.clear()

    def reserve(self, objects: int) -> None:
        """Makes room for that many objects in all, so that the world need not grow as they are added."""
        self._native.reserve(as_count(objects, "objects", 0))

    def shrink_to_fit(self) -> None:
        """Gives back the memory that the present objects and contacts do not need, and drops every cache."""
        self._native.shrink_to_fit()

    def stats(self) -> WorldStats:
        """The memory that the world holds, and what its last step did."""
        return WorldStats(*self._native.stats())

    def contains(self, ids: ArrayLike) -> NDArray[np.bool_]:
        """Whether each id names an object that is in the world now."""
        return self._native.contains(_as_ids(ids)).view(np.bool_)

    def bounds(self, ids: ArrayLike) -> Floats:
        """The box around each object, mins then maxes."""
        return self._native.bounds(_as_ids(ids)).view(self._dtype).reshape(-1, 2 * self._dimensions)

    def attributes(self, ids: ArrayLike) -> Records:
        """A structured array of each object's `category`, `mask`, `group` and `user`."""
        return self._native.attributes(_as_ids(ids)).view(_ATTRIBUTES)

    def set_attributes(
        self,
        ids: ArrayLike,
        *,
        category: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        group: ArrayLike | None = None,
        user: ArrayLike | None = None,
    ) -> None:
        """Changes the attributes that are given, and keeps the others."""
        objects = _as_ids(ids)
        given = {"category": category, "mask": mask, "group": group, "user": user}
        columns = {name: _column(v, name, len(objects)) for name, v in given.items() if v is not None}
        self._native.set_attributes(objects, **columns)

    def step(self) -> None:
        """Finds the contacts. `pairs`, `began` and `ended` then stay as they are until the next step."""
        self._native.step()

    def pairs(
        self, category_a: int | None = None, category_b: int | None = None, *, users: bool = False
    ) -> Words:
        """The contacts at the last step, as an (m, 2) array of ids, or of user values with `users`.

        Given categories, only the contacts whose sides share a bit with them, turned so that column 0
        matches `category_a`. Otherwise the lower id comes first.
        """
        return self._contacts(_core.ContactList.pairs, category_a, category_b, users)

    def began(
        self, category_a: int | None = None, category_b: int | None = None, *, users: bool = False
    ) -> Words:
        """Like `pairs`, for the contacts that the last step has and the one before did not."""
        return self._contacts(_core.ContactList.began, category_a, category_b, users)

    def ended(
        self, category_a: int | None = None, category_b: int | None = None, *, users: bool = False
    ) -> Words:
        """Like `pairs`, for the contacts that the last step lost, those of removed objects included."""
        return self._contacts(_core.ContactList.ended, category_a, category_b, users)

    def query_boxes(self, boxes: ArrayLike, *, mask: ArrayLike = _ALL, ignore: ArrayLike = 0) -> Records:
        """The objects that overlap each box: `row`, `id` and `user`."""
        return self._query(as_boxes(boxes, "boxes"), mask, ignore)

    def query_spheres(
        self, centers: ArrayLike, radii: ArrayLike, *, mask: ArrayLike = _ALL, ignore: ArrayLike = 0
    ) -> Records:
        """The objects that overlap each sphere: `row`, `id` and `user`. A radius of 0 makes it a point."""
        return self._query(as_spheres(centers, radii), mask, ignore)

    def raycast(
        self,
        origins: ArrayLike,
        deltas: ArrayLike,
        *,
        all_hits: bool = False,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = 0,
    ) -> Records:
        """The first object on each segment from origin to origin + delta; with `all_hits`, all, in order.

        Beside `row`, `id` and `user`, a record has `t`, from 0 to 1 along the delta, and the `normal` there.
        A ray that hits nothing has no record. One origin may serve many deltas, or one delta many origins.
        """
        starts, moves = _paired(self._vectors(origins, "origins"), self._vectors(deltas, "deltas"))
        hits = self._native.raycast(starts, moves, bool(all_hits), *_query_filter(mask, ignore, len(moves)))
        return hits.view(_HITS[self._dimensions])

    def cast_boxes(
        self,
        boxes: ArrayLike,
        deltas: ArrayLike,
        *,
        all_hits: bool = False,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = 0,
    ) -> Records:
        """Like `raycast`, for boxes that move by their deltas."""
        return self._cast(as_boxes(boxes, "boxes"), deltas, all_hits, mask, ignore)

    def cast_spheres(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        deltas: ArrayLike,
        *,
        all_hits: bool = False,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = 0,
    ) -> Records:
        """Like `raycast`, for spheres that move by their deltas."""
        return self._cast(as_spheres(centers, radii), deltas, all_hits, mask, ignore)

    def nearest(
        self, points: ArrayLike, k: int = 1, *, mask: ArrayLike = _ALL, ignore: ArrayLike = 0
    ) -> Records:
        """Up to `k` objects for each point, nearest first: `row`, `id`, `user` and `distance` (0 inside)."""
        vectors = self._vectors(points, "points")
        query_filter = _query_filter(mask, ignore, len(vectors))
        return self._native.nearest(vectors, as_count(k, "k", 0), *query_filter).view(_NEIGHBOR)

    def _add(
        self, shapes: Shapes, category: ArrayLike, mask: ArrayLike, group: ArrayLike, user: ArrayLike
    ) -> Words:
        given = {"category": category, "mask": mask, "group": group, "user": user}
        columns = (_column(values, name, len(shapes)) for name, values in given.items())
        return self._native.add(self._shapes(shapes), *columns).view(np.uint64)

    def _move(self, ids: ArrayLike, shapes: Shapes) -> None:
        objects = _as_ids(ids)
        if len(objects) != len(shapes):
            raise ValueError(f"there are {len(objects)} ids for {len(shapes)} rows of {shapes.name}")
        self._native.move(objects, self._shapes(shapes))

    def _contacts(self, which: _core.ContactList, a: int | None, b: int | None, users: bool) -> Words:
        def bits(category: int | None, name: str) -> int:
            return int(as_words(_ALL if category is None else category, name, signed=True))

        categories = None if a is None and b is None else (bits(a, "category_a"), bits(b, "category_b"))
        return self._native.contacts(which, categories, bool(users)).view(np.uint64).reshape(-1, 2)

    def _query(self, shapes: Shapes, mask: ArrayLike, ignore: ArrayLike) -> Records:
        found = self._native.query(self._shapes(shapes), *_query_filter(mask, ignore, len(shapes)))
        return found.view(np.dtype(_FOUND))

    def _cast(
        self, shapes: Shapes, deltas: ArrayLike, all_hits: bool, mask: ArrayLike, ignore: ArrayLike
    ) -> Records:
        table, moves = _paired(shapes.table, self._vectors(deltas, "deltas"))
        starts = self._shapes(replace(shapes, table=table))
        hits = self._native.cast(starts, moves, bool(all_hits), *_query_filter(mask, ignore, len(moves)))
        return hits.view(_HITS[self._dimensions])

    def _shapes(self, shapes: Shapes) -> _core.Shapes:
        return shapes.native(self._dimensions, self._dtype)

    def _vectors(self, values: ArrayLike, name: str) -> Floats:
        table = as_table(values, name, (self._dimensions,), "a vector a row")
        return packed(table.reshape(len(table), self._dimensions), self._dtype, name)


def _as_ids(ids: ArrayLike) -> Words:
    words = as_words(ids, "ids")
    if words.ndim > 1:
        raise ValueError(f"ids must be one id or a list of them, not an array of shape {words.shape}")
    return np.require(words.reshape(-1), requirements=["C", "A"])


def _column(values: ArrayLike, name: str, rows: int) -> Words:
    words = as_words(values, name, bits=32 if name == "group" else 64, signed=name in ("category", "mask"))
    if words.shape not in ((), (1,), (rows,)):
        raise ValueError(f"{name} must be one integer or have shape ({rows},), not {words.shape}")
    return np.broadcast_to(np.require(words, requirements=["A"]), (rows,))


def _query_filter(mask: ArrayLike, ignore: ArrayLike, rows: int) -> tuple[Words, Words]:
    return _column(mask, "mask", rows), _column(ignore, "ignore", rows)


def _paired(starts: Floats, deltas: Floats) -> tuple[Floats, Floats]:
    """A start and a delta for each query, where a single one of either serves them all."""
    if len(starts) == len(deltas):
        return starts, deltas
    if len(starts) == 1:
        return starts.repeat(len(deltas), axis=0), deltas
    if len(deltas) == 1:
        return starts, deltas.repeat(len(starts), axis=0)
    raise ValueError(f"deltas must have 1 row or {len(starts)}, not {len(deltas)}")
