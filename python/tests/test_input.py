"""What is accepted, what is refused and in what words, and that no value changes on the way in."""

import re
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import reference
import shapely

import abut

WHOLE = np.abs(reference.random_boxes(60).min()) * 4 + reference.random_boxes(60) * 4
BIG = 2**53
UNIT = [0, 0, 1, 1]


def read_only(array):
    return np.frombuffer(array.tobytes()).reshape(array.shape)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


FORMS = {
    **{dtype: WHOLE.astype(dtype) for dtype in ["i1", "u2", "i4", "i8", "u8", "f2", "g", ">f4", ">f8", "O"]},
    "list": WHOLE.tolist(),
    "tuples of integers": [tuple(map(int, row)) for row in WHOLE],
    "decimals": [[Decimal(x) for x in row] for row in WHOLE],
    "fractions": [[Fraction(x) for x in row] for row in WHOLE],
    "column-major": np.asfortranarray(WHOLE),
    "strided": np.repeat(WHOLE, 2, axis=1)[:, ::2],
    "backwards": WHOLE[::-1].copy()[::-1],
    "strided integers": np.asfortranarray(WHOLE, "i4"),
    "unaligned and strided": unaligned(np.repeat(WHOLE, 2, axis=1))[:, ::2],
    "rows that are arrays": list(WHOLE),
    "with its byte order stated": WHOLE.astype(WHOLE.dtype.newbyteorder("<")),
    "read-only": read_only(WHOLE),
    "unaligned": unaligned(WHOLE),
    "memoryview": memoryview(WHOLE),
    "nothing masked": np.ma.masked_invalid(WHOLE),
    "data frame": pd.DataFrame(WHOLE).astype({0: "int64", 1: "float32"}),
    "nullable data frame": pd.DataFrame(WHOLE).convert_dtypes(),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_table_of_numbers_works(form):
    assert abut.find_pairs(FORMS[form], sorted=True).tolist() == reference.box_pairs(WHOLE)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_contiguous_floats_and_results_are_not_copied(dtype):
    boxes = np.repeat(np.arange(20_000, dtype=dtype) // 2, 4).reshape(-1, 4)
    tracemalloc.start()  # it sees NumPy's allocations, and not the library's
    pairs = abut.find_pairs(boxes, boxes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(pairs) == 40_000
    assert peak < boxes.nbytes / 20


@pytest.mark.parametrize("empty", [[], (), np.empty((0, 6)), np.empty((0, 6), int), np.empty((0, 6), object)])
def test_empty_input_gives_no_rows(empty):
    cube = [[0, 0, 0, 1, 1, 1]]
    for sets in [(empty,), (empty, cube), (cube, empty), (empty, empty)]:
        assert abut.find_pairs(*sets).shape == (0, 2)
        assert abut.count_pairs(*sets) == 0


def test_empty_spheres_give_no_rows():
    assert abut.find_sphere_pairs([], 1).shape == (0, 2)
    assert abut.find_sphere_pairs([], [], [[0, 0, 0]], 1).shape == (0, 2)


def test_one_row_needs_no_brackets():
    assert abut.find_pairs([[5, 5, 6, 6], UNIT], (1, 1, 2, 2)).tolist() == [[1, 0]]
    assert abut.find_sphere_pairs([3, 4], 5, [[9, 9], [0, 0]], 0).tolist() == [[0, 1]]


def test_a_result_may_be_written_to():
    pairs = abut.find_pairs([UNIT, UNIT])
    pairs += 5
    assert pairs.tolist() == [[5, 6]]


def test_float64_is_never_narrowed():
    narrow, just_apart = np.array([UNIT], np.float32), np.array([[1 + 1e-12, 0, 2, 1]])
    assert abut.count_pairs(narrow, just_apart.astype(np.float32)) == 1
    assert abut.count_pairs(narrow, just_apart) == abut.count_pairs(just_apart, narrow) == 0
    assert abut.count_pairs(np.vstack([narrow, just_apart])) == 0

    centers = np.array([[0, 0], [1, 0]], np.float32)
    assert abut.count_sphere_pairs(centers, 0.5) == 1
    assert abut.count_sphere_pairs(centers, 0.5 - 1e-12) == 0
    assert abut.count_sphere_pairs(centers, [0.5, 0.5 - 1e-12]) == 0
    assert abut.count_sphere_pairs(centers, 1e100) == 1


def test_large_values_that_float64_holds_are_accepted():
    assert abut.count_pairs(np.array([[0, 0, BIG, 1], [BIG + 2, 0, 2**62, 1]])) == 0
    assert abut.count_pairs([[0, 0, 2**70, 1], [2**70, 0.5, 1e300, np.inf]]) == 1
    assert abut.count_pairs([[-np.inf, -np.inf, np.inf, 0], UNIT]) == 1


BAD_BOXES = [
    ([UNIT, [0, np.nan, 1, 1]], "row 1 of boxes: min.y is NaN"),
    (shapely.bounds([shapely.Point(0, 0), shapely.Polygon(), None]), "row 1 of boxes: min.x is NaN"),
    ([UNIT, UNIT, [3, 0, 2, 1]], "row 2 of boxes: min.x (3) is above max.x (2)"),
    ([[np.inf, 0, np.inf, 1]], "row 0 of boxes: min.x is +infinity"),
    (np.array([UNIT, [0, 0, BIG + 1, 1]]), f"row 1 of boxes: {BIG + 1} is not exactly a float64"),
    (np.array([UNIT, [0, 0, 2**64 - 1, 1]], np.uint64), f"row 1 of boxes: {2**64 - 1} is not exactly"),
    ([UNIT, [-BIG - 1, 0.5, 1, 1]], f"row 1 of boxes: {-BIG - 1} is not exactly"),
    (
        pd.DataFrame({"a": 0.5, "b": 0, "c": [1, BIG + 1], "d": 1}),
        f"row 1 of boxes: {BIG + 1} is not exactly",
    ),
    ([UNIT, [0, 0, 10**400, 1]], "row 1 of boxes: a value is too large"),
    ([0, 0, None, 1], "row 0 of boxes: None is not a real number"),
    (np.array([0, 0, BIG + 1, 1]), f"row 0 of boxes: {BIG + 1} is not exactly"),
    ([UNIT, [0, None, 1, 1]], "row 1 of boxes: None is not a real number"),
    ([UNIT, [0, 0, "1", 1]], "row 1 of boxes: '1' is not a real number"),
    (
        pd.DataFrame([UNIT, [0, 0, None, 1]]).astype(object).fillna(pd.NA),
        "row 1 of boxes: <NA> is not a real number",
    ),
    (np.ma.masked_equal([UNIT, [0, 0, 9, 9]], 9), "row 1 of boxes: a value is masked"),
    ([UNIT, 7], "row 1 of boxes: its length is 1"),
    ([UNIT, UNIT, [0, 0, 1]], "row 2 of boxes: its length is 3"),
    (np.zeros((3, 5)), "boxes must have shape (n, 4) or (n, 6), mins then maxes, not (3, 5)"),
    (np.zeros((3, 2, 4)), "not (3, 2, 4)"),
    (7, "not ()"),
    (np.zeros((3, 4), bool), "boxes must hold real numbers, not bool"),
    (np.zeros((3, 4), complex), "boxes must hold real numbers, not complex128"),
    (np.zeros((3, 4), "datetime64[s]"), "boxes must hold real numbers"),
    (
        [shapely.Point(0, 0)],
        "row 0 of boxes: <POINT (0 0)> is not a real number; of geometries, pass shapely.bounds()",
    ),
]


@pytest.mark.parametrize(("boxes", "message"), BAD_BOXES)
def test_bad_boxes_are_named(boxes, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.find_pairs(boxes)
    with pytest.raises(ValueError, match=re.escape(message.replace("boxes", "other"))):
        abut.count_pairs([UNIT], boxes)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="longdouble is float64 here")
def test_a_longdouble_is_not_rounded():
    boxes = np.array([UNIT, UNIT], np.longdouble)
    boxes[1, 2] += np.finfo(np.longdouble).eps
    for form in (boxes, boxes.astype(object)):
        with pytest.raises(ValueError, match=r"row 1 of boxes: 1\.0+1\d* is not exactly a float64"):
            abut.find_pairs(form)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 0], [1, 1]], [1, -2]), "row 1 of centers and radii: radius (-2) is negative"),
        (([[0, 0], [1, np.inf]], 1), "row 1 of centers and radii: center.y (inf) must be finite"),
        (([[0, 0]], -1), "radii (-1.0) must be zero or more"),
        (([[0, 0]], [1, 2]), "radii must be one number or have shape (1,), not (2,)"),
        (([[0, 0]], 1, [[0, np.nan]], 1), "row 0 of other_centers and other_radii: center.y is NaN"),
        (([[0, 0]], 1, [[0, 0, 0]], 1), "other_centers and other_radii must be 2D here, not 3D"),
        (([[0, 0]], 1, [[0, 0]]), "other_centers with other_radii"),
    ],
)
def test_bad_spheres_are_named(arguments, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.find_sphere_pairs(*arguments)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"method": "octree"}, "method must be one of auto, brute-force"),
        ({"margin": -1}, "margin (-1) must be zero or more"),
        ({"margin": np.nan}, "margin"),
        ({"threads": -2}, "threads (-2) must be -1 or more"),
    ],
)
def test_bad_options_are_named(option, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.find_pairs([UNIT], **option)
