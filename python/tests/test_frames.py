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
        "w s e n",
        "l t r b",
        "gt_x1 gt_y1 gt_x2 gt_y2",
        "x_min_pred y_min_pred x_max_pred y_max_pred",
        "min_lon min_lat max_lon max_lat",
        "bbox.xmin(px) bbox.ymin(px) bbox.xmax(px) bbox.ymax(px)",
    ],
)
def test_any_order_and_other_columns(names):
    frame = pd.DataFrame(BOXES, columns=names.split()).iloc[:, [3, 0, 2, 1]]
    assert np.array_equal(as_read(frame), BOXES)
    if len(frame.columns[0]) > 1 or "x2" in frame:  # initials alone say too little
        assert np.array_equal(as_read(frame.assign(name="a", width=640, height=480)), BOXES)


def test_the_two_levels_that_pandas_gives_to_aggregates():
    points = pd.DataFrame({"track": [0, 0, 1, 1], "x": [0, 1, 2, 3], "y": [5, 6, 5, 6]})
    assert as_read(points.groupby("track").agg(["min", "max"])).tolist() == [[0, 5, 1, 6], [2, 5, 3, 6]]


def test_columns_that_share_a_label():
    halves = pd.DataFrame(BOXES[:, :2]), pd.DataFrame(BOXES[:, 2:])
    assert np.array_equal(as_read(pd.concat(halves, axis=1)), BOXES)


def test_three_dimensions():
    boxes = reference.random_boxes(50, 3)
    frame = pd.DataFrame(boxes, columns=["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"])
    assert np.array_equal(as_read(frame.sort_index(axis=1), 3), boxes)


@pytest.mark.parametrize(
    "names",
    ["a b c d", "left lower right upper", "x0 x1 x2 x3", "X1 X2 X3 X4", "min_row min_col max_row max_col"],
)
def test_names_that_say_nothing_else_go_by_position(names):
    assert np.array_equal(as_read(pd.DataFrame(BOXES, columns=names.split())), BOXES)


@pytest.mark.parametrize("names", ["u0 v0 w0 u1 v1 w1", "lo0 lo1 lo2 hi0 hi1 hi2", "a b c d e f"])
def test_six_names_whose_halves_match_go_by_position(names):
    boxes = reference.random_boxes(50, 3)
    assert np.array_equal(as_read(pd.DataFrame(boxes, columns=names.split()), 3), boxes)


def test_points_go_by_name_beside_another_frame():
    place = pd.DataFrame({"lat": [9], "lon": [0]})
    area = pd.DataFrame({"min_lat": [8], "min_lon": [-1], "max_lat": [10], "max_lon": [1]})
    assert abut.count_sphere_pairs(place, 0, boxes=area) == 1
    assert abut.count_sphere_pairs(place, 0, place[["lon", "lat"]], 0) == 1
    northward = pd.DataFrame({"vy": [4], "vx": [0]})
    assert abut.find_impacts(area, northward, [-1, 12, 1, 13], [0, 0])["t"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("x y w h", "the columns of boxes (x, y, w, h) do not name a min and a max on each axis"),
        ("left top width height", "do not name a min and a max"),
        ("tmin tmax fmin fmax", "do not name a min and a max"),
        ("id min_row min_col max_row max_col score", "do not name a min and a max"),
        ("id a b c d score", "do not name a min and a max"),
        ("gt_x gt_y gt_w gt_h", "do not name a min and a max"),
        ("cx cy a b", "do not name a min and a max"),
        ("left right lower upper", "do not name a min and a max"),
        ("xmin ymin xmax ymax zmin other", "do not name a min and a max"),
        ("xmin ymin xmax ymax left", "compete for one value"),
    ],
)
def test_what_position_would_misread_is_refused(names, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.find_pairs(pd.DataFrame(0, index=[0], columns=names.split()))
