"""The queries that a Tree and a World share, against NumPy's every-query-with-every-shape."""

import copy
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import reference
from scipy.spatial import cKDTree

import abut

spaces = pytest.mark.parametrize(("axes", "dtype"), [(2, "f4"), (2, "f8"), (3, "f4"), (3, "f8")])
UNIT = [0, 0, 1, 1]


def world_of(boxes, **options):
    world = abut.World(boxes.shape[1] // 2, boxes.dtype, **options)
    world.add_boxes(boxes, user=np.arange(len(boxes)))
    return world


# Each makes an index of boxes, and names the field that holds a box's row.
both = pytest.mark.parametrize(("make", "index"), [(abut.Tree, "index"), (world_of, "user")])


def rows(records, *fields):
    return [list(record) for record in records[list(fields)].tolist()]


def entry_times(boxes, origins, deltas):
    """When each ray enters each box, or infinity. No delta may be 0 on an axis."""
    ends = [(corner - origins[:, None]) / deltas[:, None] for corner in np.hsplit(boxes.astype("f8"), 2)]
    enter, leave = np.minimum(*ends).max(axis=2).clip(0), np.maximum(*ends).min(axis=2).clip(None, 1)
    return np.where(enter <= leave, enter, np.inf)


def inside_planes(boxes, normals, offsets):
    low, high = np.split(boxes.astype("f8")[:, None], 2, axis=2)
    innermost = (np.where(np.greater(normals, 0), low, high) * normals).sum(axis=2)
    return np.flatnonzero((innermost <= offsets).all(axis=1))


@both
@spaces
@pytest.mark.parametrize("count", [3, 600])  # which the library answers in different ways
def test_overlaps(make, index, axes, dtype, count):
    boxes, probes = (reference.random_boxes(600, axes, dtype, seed) for seed in (1, 2))
    probes = probes[:count]
    for touching in (True, False):
        found = make(boxes, touching=touching).query_boxes(probes)
        assert rows(found, "row", index) == reference.box_pairs(probes, boxes, touching=touching)
    centers, radii = probes[:, :axes], np.arange(count) % 3 / 2
    found = make(boxes).query_spheres(centers, radii)
    assert rows(found, "row", index) == reference.sphere_box_pairs(centers, radii, boxes)


@both
@spaces
def test_rays(make, index, axes, dtype):
    boxes = reference.random_boxes(100, axes, dtype)
    origins = 2 * reference.random_boxes(200, axes, dtype, seed=1)[:, :axes]
    deltas = np.random.default_rng(2).choice([-8, -4, -1, 1, 4, 8], origins.shape)  # so that each t is exact
    times = entry_times(boxes, origins, deltas)
    blocked = np.isfinite(times).any(axis=1)
    assert 0 < blocked.sum() < len(blocked)

    subject = make(boxes)
    assert np.array_equal(subject.raycast_any(origins, deltas), blocked)
    first = [[row, times[row].argmin(), times[row].min()] for row in np.flatnonzero(blocked)]
    assert rows(subject.raycast(origins, deltas), "row", index, "t") == first
    assert rows(subject.cast_boxes(np.hstack([origins, origins]), deltas), "row", index, "t") == first
    every = sorted([row, times[row, i], i] for row, i in np.argwhere(np.isfinite(times)))
    assert rows(subject.raycast(origins, deltas, all_hits=True), "row", "t", index) == every


@both
@spaces
@pytest.mark.parametrize(("k", "limit"), [(1, np.inf), (9, 0.6), (40, 1.5), (10**9, 1.25), (0, 1)])
def test_nearest(make, index, axes, dtype, k, limit):
    boxes = reference.random_boxes(1100, axes, dtype)
    points = reference.random_boxes(1100, axes, dtype, seed=1)[:40, :axes] * 1.25
    gaps = np.clip(points[:, None], *np.hsplit(boxes, 2)) - points[:, None]
    distances = np.linalg.norm(gaps.astype("f8"), axis=2)
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    expected = [[row, i] for row in range(len(points)) for i in order[row] if distances[row, i] <= limit]
    found = make(boxes).nearest(points, k, max_distance=limit)
    assert rows(found, "row", index) == expected
    assert found["distance"] == pytest.approx([distances[row, i] for row, i in expected])


@both
@spaces
def test_planes(make, index, axes, dtype):
    boxes = reference.random_boxes(900, axes, dtype)
    boxes[:3] += np.float32([[2**20], [-(2**20)], [2**10]])
    subject, rng = make(boxes), np.random.default_rng(3)
    options = {"users": True} if index == "user" else {}
    for count in range(6):
        for scale in (1, 0.1):  # float32 cannot hold the second
            normals, offsets = rng.integers(-3, 4, (count, axes)) * scale, rng.integers(0, 9, count) * scale
            found = subject.query_planes(normals, offsets, **options)
            assert np.array_equal(found, inside_planes(boxes, normals, offsets))
    assert len(subject.query_planes([0.1] * axes, np.inf)) == len(boxes)
    assert len(subject.query_planes([0.1] * axes, -np.inf)) == 0


@both
def test_threads_give_the_same_answers(make, index):
    boxes, probes = (reference.random_boxes(20_000, 3, "f4", seed) for seed in (1, 2))
    one, several = make(boxes), make(boxes, threads=3)
    calls = [
        lambda subject: subject.query_boxes(probes),
        lambda subject: subject.raycast(probes[:, :3], [1, 2, 3]),
        lambda subject: subject.raycast_any(probes[:, :3], [1, 2, 3]),
        lambda subject: subject.nearest(probes[:, :3], 60),  # more places than one part has
    ]
    with ThreadPoolExecutor(4) as pool:
        for call, found in zip(calls, pool.map(lambda call: call(several), calls), strict=True):
            assert np.array_equal(found, call(one))
    assert np.array_equal(found[index][-60:], one.nearest(probes[-1, :3], 60)[index])


@pytest.mark.parametrize("axes", [2, 3])
def test_a_tree_of_points_or_spheres_matches_scipy(axes):
    points, probes = np.random.default_rng(4).random((2, 700, axes))
    distances, indices = cKDTree(points).query(probes, k=4)
    found = abut.Tree.from_points(points).nearest(probes, 4).reshape(-1, 4)
    assert np.array_equal(found["index"], indices)
    assert found["distance"] == pytest.approx(distances)

    balls = abut.Tree.from_spheres(points, 0.03)
    assert balls.nearest(probes)["distance"] == pytest.approx((distances[:, 0] - 0.03).clip(0))
    within = cKDTree(points).query_ball_point(probes, 0.08, return_sorted=True)
    expected = [[row, i] for row, each in enumerate(within) for i in each]
    assert rows(balls.query_spheres(probes, 0.05), "row", "index") == expected


def test_a_float32_tree_does_not_round_a_query():
    point = np.float32([0.1, 0])  # a little beyond 0.1
    for tree in abut.Tree.from_points(point), abut.Tree.from_spheres(point, 0), abut.Tree(np.tile(point, 2)):
        assert tree.dtype == np.float32
        assert [len(tree.query_spheres([0, 0], radius)) for radius in (0.1, 0.1000001)] == [0, 1]
        assert [len(tree.nearest([0, 0], max_distance=limit)) for limit in (0.1, 0.1000001)] == [0, 1]
        assert [len(tree.query_planes([1, 0], offset)) for offset in (0.1, 0.1000001)] == [0, 1]
        assert tree.raycast_any([0, 0], [[0.1, 0], [0.1000001, 0]]).tolist() == [False, True]


def test_a_hit_has_a_depth():
    boxes = np.array([[0.0, 0, 4, 4]])
    probes = [[1, 4.25], [1, 9]], 1, [0, -8]
    assert abut.Tree(boxes).cast_spheres(*probes)[["t", "depth"]].tolist() == [(0, 0.75), (0.5, 0)]
    assert world_of(boxes).cast_spheres(*probes, depth=True)["depth"].tolist() == [0.75, 0]
    assert world_of(boxes).raycast([1, 2], [1, 0], depth=True)["depth"].tolist() == [1]
    assert world_of(boxes).raycast([1, 2], [1, 0]).dtype.names == ("row", "id", "user", "t", "normal")


def test_a_worlds_new_queries_take_filters():
    world = abut.World()
    ids = world.add_boxes([[2, 0, 3, 1], [5, 0, 6, 1], [8, 0, 9, 1]], category=[1, 2, 2], group=[0, 0, 7])
    world.prepare_queries()
    assert world.raycast_any([0, 0.5], [[6, 0]] * 3, mask=[1, 2, 4]).tolist() == [True, True, False]
    assert world.query_planes([1, 0], 8, mask=2).tolist() == ids[1:].tolist()
    assert world.query_planes([1, 0], 8, ignore=ids[0], ignore_group=7).tolist() == [ids[1]]
    found = world.nearest([[0, 0]] * 2, 3, max_distance=5, ignore=ids[:2])
    assert found[["row", "id"]].tolist() == [(0, ids[1]), (1, ids[0])]


def test_adding_and_removing_arrays_is_as_a_loop():
    boxes, category = reference.random_boxes(300), 1 + np.arange(300) // 7 % 3
    at_once, one_by_one = abut.World(), abut.World()
    ids = at_once.add_boxes(boxes, category=category, user=5)
    for box, each in zip(boxes, category, strict=True):
        one_by_one.add_boxes(box, category=each, user=5)
    listed = np.random.default_rng(5).choice(ids, 200)
    at_once.remove(listed)
    for id in dict.fromkeys(listed.tolist()):
        one_by_one.remove(id)
    assert at_once.save() == one_by_one.save()


def test_a_tree_is_independent_of_its_input_and_can_be_pickled():
    boxes = np.float32([UNIT, [2, 2, 3, 3]])
    tree = abut.Tree(boxes, touching=False)
    boxes[:] = 9
    for each in tree, pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree):
        assert repr(each) == "<abut.Tree of 2 boxes, 2D, float32>"
        assert each.query_boxes([[1, 1, 2.1, 2.1], [1, 1, 2, 2]]).tolist() == [(0, 1)]


def test_empty_trees_and_empty_batches():
    for tree in abut.Tree([]), abut.Tree.from_points(np.empty((0, 3))), abut.Tree.from_spheres([], 1):
        assert len(tree) == len(tree.nearest([0, 0, 0.1])) == len(tree.query_boxes([0, 0, 0, 1, 1, 1])) == 0
        assert tree.raycast_any([0, 0, 0], [1, 1, 1]).tolist() == [False]
    tree = abut.Tree(UNIT)
    assert len(tree.query_boxes([])) == len(tree.raycast([], [1, 1])) == len(tree.nearest([])) == 0


def test_a_tree_reads_frames_by_name_and_remembers_what_they_state():
    tree = abut.Tree.from_points(pd.DataFrame({"y": [0, 9], "x": [5, 0]}))
    assert tree.nearest(pd.DataFrame({"x": [5], "y": [1]})).tolist() == [(0, 0, 1)]
    with pytest.raises(ValueError, match="does not name its axes"):
        tree.nearest([5, 1])
    places = abut.Tree.from_points(pd.DataFrame({"lon": [0, 7], "lat": [0, 3]}))
    assert places.nearest([7, 3]).tolist() == [(0, 1, 0)]
    with pytest.raises(ValueError, match="longitudes and latitudes"):
        places.nearest([1, 1])


BAD_CALLS = [
    (lambda t: abut.Tree([UNIT, [0, 0, np.nan, 1]]), "row 1 of boxes: max.x is NaN"),
    (lambda t: abut.Tree.from_points([[0, 0], [0, np.inf]]), "row 1 of points: inf is not finite"),
    (lambda t: abut.Tree.from_spheres([[0, 0]] * 2, [1, -1]), "row 1 of centers and radii: radius (-1)"),
    (lambda t: t.query_boxes([UNIT, [1, 0, 0, 1]]), "row 1 of boxes: min.x (1) is above"),
    (lambda t: t.query_boxes([0, 0, 0, 1, 1, 1]), "boxes must be 2D here, not 3D"),
    (lambda t: t.raycast([0, 0], [[1, 1], [np.inf, 0]]), "row 1 of deltas: inf is not finite"),
    (lambda t: t.raycast_any([[0, 0]] * 2, [[1, 1]] * 3), "deltas must have 1 row or 2, not 3"),
    (lambda t: t.nearest([[0, 0], [np.nan, 0]]), "row 1 of points: nan is not finite"),
    (lambda t: t.nearest([0, 0], max_distance=-1), "max_distance (-1.0) must be zero or more"),
    (lambda t: t.nearest([0, 0], max_distance=np.nan), "max_distance (nan)"),
    (lambda t: t.nearest([0, 0], max_distance=[1, 2]), "max_distance must be one number"),
    (lambda t: t.query_planes([[1, 0], [np.nan, 0]], [1, 1]), "row 1 of normals"),
    (lambda t: t.query_planes([[1, 0], [0, 1]], [1, np.nan]), "row 1 of offsets"),
    (lambda t: t.query_planes([[1, 0], [0, 1]], [1, 2, 3]), "there are 3 offsets for 2 normals"),
]


@pytest.mark.parametrize("make", [abut.Tree, world_of])
@pytest.mark.parametrize(("call", "message"), BAD_CALLS)
def test_bad_input_is_named(make, call, message):
    subject = make(np.float32([UNIT]))
    with pytest.raises(ValueError, match=re.escape(message)):
        call(subject)
    assert len(subject.query_boxes(UNIT)) == 1
