"""Objects that persist from step to step, with arrays in and out."""

import copy
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from abut import _core
from abut._numbers import Floats, Words, as_count, as_words
from abut._queries import Records, RecordTypes, as_limit, as_offsets, read_beside, require_measurable
from abut._shapes import as_boxes, as_spheres, as_vectors
from abut._space import Space, are_plain
from abut._threads import thread_count

_ALL = -1  # as a mask: every bit
_NONE = 0  # as an id or a group
_NO_FILTERS = _core.QueryFilters(_ALL, _NONE, _NONE, None, False)

# The records of native/world.cpp.
_RECORDS = RecordTypes(("id", np.uint64), ("user", np.uint64))
_ATTRIBUTES = np.dtype([(name, np.uint64) for name in ("category", "mask", "group", "user")])
_CONTACT = np.dtype((np.uint64, 2))

# The least and greatest value of each integer argument. A negative one stands for its bits, as ~4 does.
_BITS, _WORD, _GROUP = (-(2**63), 2**64 - 1), (0, 2**64 - 1), (0, 2**32 - 1)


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
    to look for, `ignore`, an id to skip, and `ignore_group`, a group to skip unless it is 0, either as one
    value or one a row. `touching` overrides the world's own for one call. Each returns a structured array
    with a record for each object found: `row` is the query's row, `id` and `user` are the object's.

    A world remembers the axes and units that the frames of its objects name, and holds later calls to them.

    A world can be copied and pickled. The result behaves as the original would, future ids included.

    Parameters
    ----------
    dimensions : 2 or 3
    dtype : float64 or float32
        A float32 world refuses an object that it would have to round. Queries may be of either type.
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

    _space = Space()  # what the objects' frames have stated
    _checks_plain_rows = False
    _margin = 0.0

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
        if dimensions not in (2, 3) or self._dtype not in (np.float32, np.float64):
            raise ValueError(
                f"a world is 2D or 3D, in float32 or float64, not {dimensions}D in {self._dtype}"
            )
        self._dimensions = int(dimensions)
        self._threads = threads
        self._margin = float(margin)
        self._native = self._new_native(bool(touching), self._margin)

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

    def __iter__(self) -> Iterator[int]:
        """The ids that are in the world now, in ascending order."""
        return iter(self.ids().tolist())

    def __repr__(self) -> str:
        return f"<abut.World of {len(self)} objects, {self._dimensions}D, {self._dtype}>"

    def __copy__(self) -> "World":
        """An independent world that behaves as this one would, future ids included."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.copy())
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update({k: copy.deepcopy(v, memo) for k, v in vars(self).items() if k != "_native"})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._native = self._new_native()
        self.load(state["_native"])

    def save(self) -> bytes:
        """All that the world remembers. The same calls give the same bytes everywhere, in C and C++ too."""
        return bytes(self._native.save())

    def load(self, saved: bytes | bytearray | memoryview) -> None:
        """Makes this world behave as a copy of the saved one would, with its `touching` and `margin`.

        It keeps its own `threads`. Bytes that are damaged, cut short, newer, or of other dimensions or
        another dtype raise a ValueError that says which, and change nothing.
        """
        self._native.load(saved if type(saved) is bytes else bytes(memoryview(saved)))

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
        space, (boxes, *_) = self._read(
            boxes=boxes, margin=self._margin, category=category, mask=mask, group=group, user=user
        )
        ids = self._add(as_boxes(boxes, "boxes"), category, mask, group, user)
        self._remember(space)
        return ids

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
        space, (centers, radii, *_) = self._read(
            centers=centers,
            radii=radii,
            margin=self._margin,
            category=category,
            mask=mask,
            group=group,
            user=user,
        )
        ids = self._add(as_spheres(centers, radii), category, mask, group, user)
        self._remember(space)
        return ids

    def move_boxes(self, ids: ArrayLike, boxes: ArrayLike) -> None:
        """Gives each object the box in its row."""
        space, (boxes, *_) = self._read(boxes=boxes, margin=self._margin, ids=ids)
        self._native.move(_as_ids(ids), as_boxes(boxes, "boxes"))
        self._remember(space)

    def move_spheres(self, ids: ArrayLike, centers: ArrayLike, radii: ArrayLike) -> None:
        """Gives each object the sphere in its row."""
        space, (centers, radii, *_) = self._read(centers=centers, radii=radii, margin=self._margin, ids=ids)
        self._native.move(_as_ids(ids), as_spheres(centers, radii))
        self._remember(space)

    def remove(self, ids: ArrayLike) -> None:
        """Removes objects; an id may be listed twice. The next step reports their contacts as ended."""
        self._native.remove(_as_ids(ids))

    def clear(self) -> None:
        """Removes every object."""
        self._native.clear()
        self._remember(Space())

    def reserve(self, objects: int) -> None:
        """Makes room for that many objects in all, so that the world need not grow as they are added."""
        self._native.reserve(as_count(objects, "objects", 0))

    def shrink_to_fit(self) -> None:
        """Gives back the memory that the present objects and contacts do not need, and drops every cache."""
        self._native.shrink_to_fit()

    def prepare_queries(self) -> None:
        """Brings the index up to date now, on the world's threads. Otherwise the next query does, on one."""
        self._native.prepare_queries()

    def stats(self) -> WorldStats:
        """The memory that the world holds, and what its last step did."""
        return WorldStats(*self._native.stats())

    def ids(self) -> Words:
        """The id of every object, in ascending order."""
        return np.frombuffer(self._native.ids(), np.uint64)

    def contains(self, ids: ArrayLike) -> NDArray[np.bool_]:
        """Whether each id names an object that is in the world now."""
        return np.frombuffer(self._native.contains(_as_ids(ids)), np.bool_)

    def bounds(self, ids: ArrayLike) -> Floats:
        """The box around each object, mins then maxes."""
        return np.frombuffer(self._native.bounds(_as_ids(ids)), self._dtype).reshape(-1, 2 * self._dimensions)

    def shapes(self, ids: ArrayLike) -> Records:
        """A structured array of each object's `bounds`, `center` and `radius`. A box's last two are NaN."""
        scalar, axes = self._dtype, self._dimensions
        record = np.dtype([("bounds", scalar, (2 * axes,)), ("center", scalar, (axes,)), ("radius", scalar)])
        return np.frombuffer(self._native.shapes(_as_ids(ids)), record)

    def attributes(self, ids: ArrayLike) -> Records:
        """A structured array of each object's `category`, `mask`, `group` and `user`."""
        return np.frombuffer(self._native.attributes(_as_ids(ids)), _ATTRIBUTES)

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
        self._read(ids=ids, category=category, mask=mask, group=group, user=user)
        self._native.set_attributes(
            _as_ids(ids),
            None if category is None else _column(category, "category", _BITS),
            None if mask is None else _column(mask, "mask", _BITS),
            None if group is None else _column(group, "group", _GROUP),
            None if user is None else _column(user, "user", _WORD),
        )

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

    def pairs_of(self, ids: ArrayLike, *, users: bool = False) -> Words:
        """Each object's part of `pairs`, with that object in column 0, at the cost of its contacts alone."""
        return np.frombuffer(self._native.pairs_of(_as_ids(ids), bool(users)), _CONTACT)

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

    def query_boxes(
        self,
        boxes: ArrayLike,
        *,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
        touching: bool | None = None,
    ) -> Records:
        """The objects that overlap each box: `row`, `id` and `user`."""
        if self._checks_plain_rows or not are_plain(boxes):
            _, (boxes, *_) = self._read(boxes=boxes, mask=mask, ignore=ignore, ignore_group=ignore_group)
        filters = _filters(mask, ignore, ignore_group, touching)
        return np.frombuffer(self._native.query(as_boxes(boxes, "boxes"), filters), _RECORDS.found)

    def query_spheres(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        *,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
        touching: bool | None = None,
    ) -> Records:
        """The objects that overlap each sphere: `row`, `id` and `user`. A radius of 0 makes it a point."""
        if self._checks_plain_rows or not are_plain(centers, radii):
            _, (centers, radii, *_) = self._read(
                centers=centers, radii=radii, mask=mask, ignore=ignore, ignore_group=ignore_group
            )
        filters = _filters(mask, ignore, ignore_group, touching)
        return np.frombuffer(self._native.query(as_spheres(centers, radii), filters), _RECORDS.found)

    def query_planes(
        self,
        normals: ArrayLike,
        offsets: ArrayLike,
        *,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
        users: bool = False,
    ) -> Words:
        """The ids of the objects that do not lie wholly outside one of the planes, or their user values.

        The planes bound one region, such as a frustum. Each keeps the points p with `normal @ p <= offset`.
        The result is in ascending order of id.
        """
        _, (normals,) = self._read(normals=normals)
        directions = as_vectors(normals, "normals", self._dimensions)
        filters = _filters(mask, ignore, ignore_group, None)
        found = self._native.query_planes(directions, *as_offsets(offsets), filters)
        ids, user_values = np.frombuffer(found, np.uint64).reshape(-1, 2).T
        result: Words = user_values[np.argsort(ids)] if users else np.sort(ids)
        return result

    def raycast(
        self,
        origins: ArrayLike,
        deltas: ArrayLike,
        *,
        all_hits: bool = False,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
        touching: bool | None = None,
        skip_leaving: bool = False,
        depth: bool = False,
    ) -> Records:
        """The first object on each segment from origin to origin + delta; with `all_hits`, all, in order.

        Beside `row`, `id` and `user`, a record has `t`, from 0 to 1 along the delta, and the `normal` there.
        A ray that hits nothing has no record. One origin may serve many deltas, or one delta many origins.
        `skip_leaving` drops a hit at t = 0 unless the delta goes into the object, against the normal.
        With `depth`, a record ends in one: at t = 0, how far to go along the normal to only touch the object.
        """
        if self._checks_plain_rows or not are_plain(origins, deltas):
            _, (origins, deltas, *_) = self._read(
                origins=origins, deltas=deltas, mask=mask, ignore=ignore, ignore_group=ignore_group
            )
        axes = self._dimensions
        starts, moves = as_vectors(origins, "origins", axes), as_vectors(deltas, "deltas", axes)
        filters = _filters(mask, ignore, ignore_group, touching, skip_leaving)
        hits = self._native.raycast(starts, moves, bool(all_hits), bool(depth), filters)
        return np.frombuffer(hits, (_RECORDS.hit_with_depth if depth else _RECORDS.hit)[axes])

    def raycast_any(
        self,
        origins: ArrayLike,
        deltas: ArrayLike,
        *,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
        touching: bool | None = None,
        skip_leaving: bool = False,
    ) -> NDArray[np.bool_]:
        """Whether each ray hits anything, which is quicker to find out than what it hits first."""
        _, (origins, deltas, *_) = self._read(
            origins=origins, deltas=deltas, mask=mask, ignore=ignore, ignore_group=ignore_group
        )
        axes = self._dimensions
        starts, moves = as_vectors(origins, "origins", axes), as_vectors(deltas, "deltas", axes)
        filters = _filters(mask, ignore, ignore_group, touching, skip_leaving)
        return np.frombuffer(self._native.raycast_any(starts, moves, filters), np.bool_)

    def cast_boxes(
        self,
        boxes: ArrayLike,
        deltas: ArrayLike,
        *,
        all_hits: bool = False,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
        touching: bool | None = None,
        skip_leaving: bool = False,
        depth: bool = False,
    ) -> Records:
        """Like `raycast`, for boxes that move by their deltas."""
        _, (boxes, deltas, *_) = self._read(
            boxes=boxes, deltas=deltas, mask=mask, ignore=ignore, ignore_group=ignore_group
        )
        filters = _filters(mask, ignore, ignore_group, touching, skip_leaving)
        return self._cast(as_boxes(boxes, "boxes"), deltas, all_hits, depth, filters)

    def cast_spheres(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        deltas: ArrayLike,
        *,
        all_hits: bool = False,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
        touching: bool | None = None,
        skip_leaving: bool = False,
        depth: bool = False,
    ) -> Records:
        """Like `raycast`, for spheres that move by their deltas."""
        _, (centers, radii, deltas, *_) = self._read(
            centers=centers, radii=radii, deltas=deltas, mask=mask, ignore=ignore, ignore_group=ignore_group
        )
        filters = _filters(mask, ignore, ignore_group, touching, skip_leaving)
        return self._cast(as_spheres(centers, radii), deltas, all_hits, depth, filters)

    def nearest(
        self,
        points: ArrayLike,
        k: int = 1,
        *,
        max_distance: float = math.inf,
        mask: ArrayLike = _ALL,
        ignore: ArrayLike = _NONE,
        ignore_group: ArrayLike = _NONE,
    ) -> Records:
        """Up to `k` objects for each point, nearest first: `row`, `id`, `user` and `distance` (0 inside).

        The distance is to the box or sphere that the world holds, not to whatever that stands for. Objects
        that are farther than `max_distance` are left out.
        """
        space = None
        if self._checks_plain_rows or not are_plain(points, max_distance):
            space, (points, max_distance, *_) = self._read(
                points=points, max_distance=max_distance, mask=mask, ignore=ignore, ignore_group=ignore_group
            )
        vectors = as_vectors(points, "points", self._dimensions)
        filters = _filters(mask, ignore, ignore_group, None)
        neighbors = self._native.nearest(vectors, as_count(k, "k", 0), as_limit(max_distance), filters)
        found = np.frombuffer(neighbors, _RECORDS.neighbor)
        if space:
            require_measurable(space, found)
        return found

    def _read(self, **arguments: Any) -> tuple[Space, Iterable[Any]]:
        """The arguments' values with x first, and what they and the world's objects state together."""
        if not self._checks_plain_rows and are_plain(*arguments.values()):
            return self._space, arguments.values()
        return read_beside(self._space, arguments, "the world" if len(self) else "")

    def _remember(self, space: Space) -> None:
        if space is not self._space:
            self._space = space.owned_by("the world")
            self._checks_plain_rows = space.checks_plain_rows()

    def _new_native(self, touching: bool = True, margin: float = 0.0) -> _core.World:
        is_double = self._dtype == np.float64
        return _core.World(self._dimensions, is_double, touching, margin, thread_count(self._threads))

    def _add(
        self, shapes: _core.Table, category: ArrayLike, mask: ArrayLike, group: ArrayLike, user: ArrayLike
    ) -> Words:
        added = self._native.add(
            shapes,
            _column(category, "category", _BITS),
            _column(mask, "mask", _BITS),
            _column(group, "group", _GROUP),
            _column(user, "user", _WORD),
        )
        return np.frombuffer(added, np.uint64)

    def _contacts(self, which: _core.ContactList, a: int | None, b: int | None, users: bool) -> Words:
        def bits(category: int | None, name: str) -> int:
            return int(as_words(_ALL if category is None else category, name, signed=True))

        categories = None if a is None and b is None else (bits(a, "category_a"), bits(b, "category_b"))
        return np.frombuffer(self._native.contacts(which, categories, bool(users)), _CONTACT)

    def _cast(
        self, shapes: _core.Table, deltas: ArrayLike, all_hits: bool, depth: bool, filters: _core.QueryFilters
    ) -> Records:
        moves = as_vectors(deltas, "deltas", self._dimensions)
        hits = self._native.cast(shapes, moves, bool(all_hits), bool(depth), filters)
        return np.frombuffer(hits, (_RECORDS.hit_with_depth if depth else _RECORDS.hit)[self._dimensions])


def _column(values: ArrayLike, name: str, limits: tuple[int, int]) -> int | Words:
    """One integer for every row, or one for each. The compiled module checks the length."""
    lowest, highest = limits
    if type(values) is int:
        if lowest <= values <= highest:
            return values
    elif type(values) is np.uint64 and int(values) <= highest:  # such as an id out of an array
        return int(values)
    words = as_words(values, name, bits=highest.bit_length(), signed=lowest < 0)
    if words.ndim > 1:
        one = "id" if name == "ids" else "integer"
        raise ValueError(f"{name} must be one {one} or a list of them, not an array of shape {words.shape}")
    return np.require(words.reshape(-1), requirements=["C", "A"])


def _as_ids(ids: ArrayLike) -> int | Words:
    return _column(ids, "ids", _WORD)


def _filters(
    mask: ArrayLike,
    ignore: ArrayLike,
    ignore_group: ArrayLike,
    touching: bool | None,
    skip_leaving: bool = False,
) -> _core.QueryFilters:
    if mask is _ALL and ignore is _NONE and ignore_group is _NONE and touching is None and not skip_leaving:
        return _NO_FILTERS  # which spares a single query a fifth of its time
    return _core.QueryFilters(
        _column(mask, "mask", _BITS),
        _column(ignore, "ignore", _WORD),
        _column(ignore_group, "ignore_group", _GROUP),
        None if touching is None else bool(touching),
        bool(skip_leaving),
    )
