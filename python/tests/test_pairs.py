"""The answers, against a double loop, SciPy and Shapely."""

import multiprocessing
import sys
import threading

import numpy as np
import pytest
import reference
import shapely
from scipy.spatial import cKDTree

import abut

spaces = pytest.mark.parametrize(("dimensions", "dtype"), [(2, "f4"), (3, "f4"), (2, "f8"), (3, "f8")])
rules = pytest.mark.parametrize("rule", [{}, {"touching": False}, {"margin": 0.25}], ids=str)


@spaces
@rules
def test_boxes_match_the_double_loop(dimensions, dtype, rule):
    boxes, other = (reference.random_boxes(300, dimensions, dtype, seed) for seed in (1, 2))
    for sets in [(boxes,), (boxes, other)]:
        expected = reference.box_pairs(*sets, **rule)
        assert len(expected) > 100
        assert abut.count_pairs(*sets, **rule) == len(expected)
        assert sorted(np.concatenate(list(abut.iter_pairs(*sets, **rule))).tolist()) == expected
        for method in abut.METHODS:
            assert abut.find_pairs(*sets, method=method, sorted=True, **rule).tolist() == expected


@spaces
@rules
def test_spheres_match_the_double_loop(dimensions, dtype, rule):
    centers = reference.random_boxes(300, dimensions, dtype)[:, :dimensions]
    radii = (np.arange(300) % 5 / 4).astype(dtype)
    expected = reference.sphere_pairs(centers, radii, **rule)
    assert abut.find_sphere_pairs(centers, radii, sorted=True, **rule).tolist() == expected
    assert abut.count_sphere_pairs(centers, radii, **rule) == len(expected)
    assert sorted(np.concatenate(list(abut.iter_sphere_pairs(centers, radii, **rule))).tolist()) == expected


@spaces
def test_spheres_against_boxes(dimensions, dtype):
    boxes = reference.random_boxes(300, dimensions, dtype)
    centers, radii = boxes[::2, :dimensions] + 1, np.arange(150) % 5 / 4
    found = abut.find_sphere_pairs(centers, radii, boxes=boxes, sorted=True)
    assert found.tolist() == reference.sphere_box_pairs(centers, radii, boxes)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_points_match_scipy(dimensions):
    points, others = np.random.default_rng(3).random((2, 5000, dimensions))
    tree = cKDTree(points)
    expected = tree.query_pairs(0.03, output_type="ndarray")
    found = abut.find_sphere_pairs(points, 0.015, sorted=True)
    assert found.tolist() == sorted(expected.tolist())
    assert found.dtype == expected.dtype

    near = tree.query_ball_tree(cKDTree(others), 0.03)
    found = abut.find_sphere_pairs(points, 0.03, others, 0, sorted=True)
    assert found.tolist() == [[i, j] for i, row in enumerate(near) for j in sorted(row)]


def test_bounds_match_shapely():
    rng = np.random.default_rng(4)
    discs = shapely.buffer(shapely.points(rng.random((3000, 2)) * 100), rng.random(3000) + 0.1, quad_segs=2)
    roads = shapely.linestrings(
        np.cumsum(rng.normal(size=(500, 4, 2)), axis=1) + rng.random((500, 1, 2)) * 100
    )
    found = abut.find_pairs(shapely.bounds(roads), shapely.bounds(discs), sorted=True)
    assert found.tolist() == sorted(shapely.STRtree(discs).query(roads).T.tolist())


def test_threads_give_the_same_order():
    boxes = reference.random_boxes(50_000)
    expected = abut.find_pairs(boxes)
    for threads in (2, 0, -1, 10**30):
        assert np.array_equal(abut.find_pairs(boxes, threads=threads), expected)
    assert np.array_equal(np.concatenate(list(abut.iter_pairs(boxes, threads=2))), expected)


def count_on_two_threads():
    return abut.count_pairs(reference.random_boxes(50_000), threads=2)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_work_after_a_fork():
    expected = count_on_two_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_on_two_threads).get(timeout=120) == expected


def test_other_threads_run_during_a_search():
    boxes = reference.random_boxes(20_000)
    go, ran = threading.Event(), []
    bystander = threading.Thread(target=lambda: ran.append(go.wait()))
    bystander.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that the bystander gets the GIL only if a search gives it up
    try:
        go.set()
        for _ in range(1000):
            if not ran:
                abut.count_pairs(boxes)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        bystander.join()


def test_a_result_is_an_ordinary_array_that_outlives_later_searches():
    boxes = reference.random_boxes(300)
    pairs = abut.find_pairs(boxes, sorted=True)
    abut.find_pairs(boxes[::-1])
    assert pairs.flags.writeable
    assert pairs.flags.c_contiguous
    assert pairs.tolist() == reference.box_pairs(boxes)
