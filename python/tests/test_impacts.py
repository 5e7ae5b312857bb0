"""When moving shapes meet."""

import re

import numpy as np
import pytest
import reference

import abut

UNIT = [0, 0, 1, 1]


def box_times(boxes, deltas, other, other_deltas):
    """When each two first overlap, or NaN: the latest entry on any axis, if that is before the first exit."""
    (low, high), (other_low, other_high) = np.split(boxes[:, None], 2, axis=2), np.hsplit(other, 2)
    with np.errstate(divide="ignore", invalid="ignore"):  # a shape against itself
        ends = np.array([other_low - high, other_high - low]) / (deltas[:, None] - other_deltas)
    entry, leaving = ends.min(axis=0).max(axis=2).clip(0), ends.max(axis=0).min(axis=2).clip(None, 1)
    return np.where(entry <= leaving, entry, np.nan)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("two_sets", [False, True])
def test_boxes_match_the_double_loop(dimensions, two_sets):
    deltas, other_deltas = np.random.default_rng(4).normal(0, 3, (2, 150, dimensions))
    boxes, other = (reference.random_boxes(150, dimensions, "f4", seed) for seed in (1, 2))
    first, second = (boxes, deltas), (other + 0.125, other_deltas)
    found = abut.find_impacts(*first, *second) if two_sets else abut.find_impacts(*first)
    times = box_times(*first, *(second if two_sets else first))
    meet = ~np.isnan(times)
    assert (
        sorted(map(list, found[["a", "b"]].tolist()))
        == np.argwhere(meet if two_sets else np.triu(meet, 1)).tolist()
    )
    assert np.allclose(found["t"], times[found["a"], found["b"]], rtol=0, atol=1e-12)
    assert found[["t", "a", "b"]].tolist() == sorted(found[["t", "a", "b"]].tolist())


def test_small_cases():
    head_on = abut.find_impacts(np.array([UNIT, [10, 0, 11, 1]], "f4"), np.array([[8, 0], [-16, 0]], "f4"))
    assert (head_on["t"].tolist(), head_on["normal"].tolist()) == ([0.375], [[-1, 0]])
    crossing = abut.find_sphere_impacts([-10, 0], 0.5, [20, 0], [[0, -2], [0, -10]], 0.5, [0, 20])
    assert crossing[["b", "t"]].tolist() == [(1, pytest.approx(0.46464, abs=1e-5))]
    wall = {"boxes": [5, -1, -1, 6, 1, 1], "other_deltas": [0, 0, 0]}
    assert abut.find_sphere_impacts([0, 0, 0], 1, [8, 0, 0], **wall, margin=0.5)["t"].tolist() == [0.375]
    assert len(abut.find_sphere_impacts([0, 0, 0], 1, [4, 0, 0], **wall, touching=False)) == 0
    assert len(abut.find_impacts([], [])) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([UNIT] * 3, [[0, 0]] * 2), "deltas must have 1 row or 3, not 2"),
        (([UNIT], [0, 0, 0]), "deltas must be 2D here, not 3D"),
        (([UNIT], [0, 0], [UNIT] * 2, [[0, 0], [0, np.inf]]), "row 1 of other_deltas: inf is not finite"),
        (([UNIT, [2, 0, 1, 1]], [0, 0]), "row 1 of boxes: min.x (2) is above max.x (1)"),
        (([UNIT], [0, 0], [UNIT]), "a second set and other_deltas go together"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.find_impacts(*arguments)
