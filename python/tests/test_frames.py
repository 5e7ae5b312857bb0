"""A data frame whose columns name corners is read by name, or refused, and never silently by position."""

import re

import numpy as np
import pandas as pd
import pytest
import reference

import abut

BOXES = reference.random_boxes(50)


def as_read(boxes, dimensions=2):
    world = abut.World(dimensions)
    return world.bounds(world.add_boxes(boxes))


def test_mins_and_maxes_in_turn():
    frame = pd.DataFrame([[0, 1, 5, 6], [2, 3, 5, 6]], columns=["XMin", "XMax", "YMin", "YMax"])
    assert abut.count_pairs(frame) == 0
    assert abut.find_pairs(frame, frame.iloc[1]).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    "names",
    [
        "minx miny maxx maxy",
        "x_min y_min x_max y_max",
        "x0 y0 x1 y1",
        "x1 y1 x2 y2",
        "x y x2 y2",
        "west south east north",
        "left top right bottom",
        "left bottom right top",
        "min_lon min_lat max_lon max_lat",
        "bbox.xmin(px) bbox.ymin(px) bbox.xmax(px) bbox.ymax(px)",
    ],
)
def test_any_order_and_other_columns(names):
    frame = pd.DataFrame(BOXES, columns=names.split()).iloc[:, [3, 0, 2, 1]]
    assert np.array_equal(as_read(frame), BOXES)
    assert np.array_equal(as_read(frame.assign(name="a", width=640, height=480)), BOXES)


def test_three_dimensions():
    boxes = reference.random_boxes(50, 3)
    frame = pd.DataFrame(boxes, columns=["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"])
    assert np.array_equal(as_read(frame.sort_index(axis=1), 3), boxes)


@pytest.mark.parametrize("names", ["a b c d", "left lower right upper"])
def test_names_that_say_nothing_else_go_by_position(names):
    assert np.array_equal(as_read(pd.DataFrame(BOXES, columns=names.split())), BOXES)


def test_points_go_by_name_too():
    assert abut.count_sphere_pairs(pd.DataFrame({"Y": [9], "X": [0]}), 1, boxes=[0, 9, 1, 10]) == 1


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("x y w h", "the columns of boxes (x, y, w, h) do not name a min and a max on each axis"),
        ("left top width height", "do not name a min and a max"),
        ("cx cy a b", "do not name a min and a max"),
        ("left right lower upper", "do not name a min and a max"),
        ("xmin ymin xmax ymax zmin other", "do not name a min and a max"),
        ("xmin ymin xmax ymax left", "the columns xmin and left of boxes compete"),
    ],
)
def test_what_position_would_misread_is_refused(names, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.find_pairs(pd.DataFrame(0, index=[0], columns=names.split()))
