"""Searches within groups, and rows that are missing."""

import datetime
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import reference
import shapely

import abut

BOXES, OTHER = (reference.random_boxes(300, seed=seed) for seed in (1, 2))
NUMBERS, OTHER_NUMBERS = np.random.default_rng(3).integers(0, 4, (2, 300))
NAMES = np.array(["north", "south", "", "east"])
UNIT = [0, 0, 1, 1]

LABELS = {
    "integers": lambda n: n,
    "negative integers": lambda n: n.astype("i1") * 60 - 100,
    "integers far apart": lambda n: n * 2**32,
    "the largest integers": lambda n: np.uint64(2**64 - 1) - n.astype("u8"),
    "floats": lambda n: n / 4,
    "text": lambda n: NAMES[n],
    "dates": lambda n: n.astype("datetime64[D]"),
    "a list of mixed kinds": lambda n: [[1, "1", None, (1, 1)][each] for each in n],
    "a list of tuples": lambda n: [divmod(each, 2) for each in n],
    "a series": lambda n: pd.Series(NAMES[n], index=np.arange(len(n))[::-1]),
    "categories": lambda n: pd.Categorical(NAMES[n], categories=NAMES[np.argsort(n[:4], kind="stable")]),
    "a multi-index": lambda n: pd.MultiIndex.from_arrays(np.divmod(n, 2)),
    "categories of Polars": lambda n: pl.Series(NAMES[n], dtype=pl.Categorical),
    "months": lambda n: n.astype("timedelta64[M]"),
    "a frame": lambda n: pd.DataFrame({"image": NAMES[n // 2], "class": n % 2}),
    "a list of columns": lambda n: [pd.Categorical(NAMES[n // 2]), n % 2 * 2**31, [0.5] * len(n)],
    "a table": lambda n: np.column_stack(np.divmod(n, 2)),
}


def within(pairs, first, second):
    return [[i, j] for i, j in pairs if first[i] == second[j]]


@pytest.mark.parametrize("kind", LABELS)
def test_labels_of_any_kind(kind):
    labels, other_labels = LABELS[kind](NUMBERS), LABELS[kind](OTHER_NUMBERS)
    found = abut.find_pairs(BOXES, group_by=labels, sorted=True)
    assert found.tolist() == within(reference.box_pairs(BOXES), NUMBERS, NUMBERS)
    found = abut.find_pairs(BOXES, OTHER, group_by=labels, other_group_by=other_labels, sorted=True)
    assert found.tolist() == within(reference.box_pairs(BOXES, OTHER), NUMBERS, OTHER_NUMBERS)


@pytest.mark.parametrize(
    ("label", "other_labels"),
    [
        (np.array([2]), np.array([2.5, 2.0])),
        (np.array([2**53 + 1]), np.array([2**53, 2**53 + 1], "u8")),
        (np.array([-1]), np.array([2**64 - 1, -1], object)),
        (np.array([True]), np.array([0, 1])),
        (np.array([1], "datetime64[s]"), np.array([1, 10**9], "datetime64[ns]")),
        (np.array([0], "M8[ns]"), [pd.Timestamp(1), pd.Timestamp(0)]),
        (np.array([1], "M8[D]"), [datetime.date(1970, 1, 1), datetime.datetime(1970, 1, 2)]),
        (np.array([1], "m8[s]"), [datetime.timedelta(2), pd.Timedelta(seconds=1)]),
        ([pd.Timestamp(0, tz="Asia/Tokyo")], pd.to_datetime([1, 0], utc=True)),
        ([("a", np.datetime64(1, "ns"))], [("a", pd.Timestamp(2)), ("a", pd.Timestamp(1))]),
        (pd.Categorical(["b"]), pd.Series(["a", "b"], dtype="category")),
        (["a"], [1, "a"]),
    ],
)
def test_the_two_sets_labels_may_differ_in_dtype(label, other_labels):
    assert abut.find_pairs([UNIT], [UNIT] * 2, group_by=label, other_group_by=other_labels).tolist() == [
        [0, 1]
    ]


@pytest.mark.parametrize(
    ("labels", "other_labels"),
    [
        ([1, 2], ["1", "2"]),
        ([1, "a"], ["1", "a"]),
        (["a", "b"], [b"a", b"b"]),
        ([("a", 1)] * 2, [("a", "1")] * 2),
        (np.array([0, 1], "M8[ns]"), [0, 1]),
        (np.array([0, 1], "M8[D]"), ["1970-01-01"] * 2),
        (pd.to_datetime([0, 1]), pd.to_datetime([0, 1], utc=True)),
        (pd.Categorical([1, 2]), pd.Categorical(["1", "2"])),
        (np.array([0.1, 1], "f4"), np.array([0.1, 1])),
        (pd.DataFrame({"a": [1, 2], "b": [1, 2]}), pd.DataFrame({"a": [1, 2], "b": ["1", "2"]})),
    ],
)
def test_labels_that_cannot_be_compared_are_refused(labels, other_labels):
    with pytest.raises(ValueError, match="cannot be compared"):
        abut.find_pairs([UNIT] * 2, [UNIT] * 2, group_by=labels, other_group_by=other_labels)


def test_columns_by_name():
    frame = pd.DataFrame([UNIT] * 4, columns=["left", "top", "right", "bottom"])
    frame = frame.assign(image=["a", "a", "a", "b"], kind=[1, 1, 2, 1])
    assert abut.count_pairs(frame, group_by="image") == 3
    assert abut.find_pairs(frame, group_by=["image", "kind"]).tolist() == [[0, 1]]
    assert abut.count_pairs(frame[:2], group_by=["image", "kind"]) == 1
    assert abut.count_pairs(frame[:2], group_by=["left", "right"]) == 0  # these are labels
    assert abut.count_pairs(frame, frame, group_by=["image", "kind"]) == 6
    with pytest.raises(ValueError, match="boxes has no column 'imag'"):
        abut.count_pairs(frame, group_by=["imag", "kind"])
    with pytest.raises(ValueError, match="two sets need both"):
        abut.count_pairs(frame, [UNIT], group_by=["image"])
    keys = frame[["image", "kind"]]
    assert abut.count_pairs(frame, frame, group_by=keys, other_group_by=keys[["kind", "image"]]) == 6
    with pytest.raises(ValueError, match="group_by has 2 columns, but other_group_by has 1"):
        abut.count_pairs(frame, frame, group_by=keys, other_group_by="image")


@pytest.mark.parametrize("label", [str, float, lambda n: n << 70, lambda n: (n, -1)])
def test_thousands_of_labels_that_are_equal_but_not_the_same_object(label):
    numbers = np.random.default_rng(4).permutation(np.arange(6000) // 2)
    pairs = abut.find_pairs(np.zeros((6000, 4)), group_by=[label(n) for n in numbers.tolist()])
    assert len(pairs) == 3000
    assert np.array_equal(numbers[pairs[:, 0]], numbers[pairs[:, 1]])


def test_labels_whose_hashes_are_equal_stay_apart():
    assert hash(-1) == hash(-2)
    assert abut.find_pairs([UNIT] * 3, group_by=[-1, -2, -1.0]).tolist() == [[0, 2]]


def test_the_relatives_and_options_take_groups():
    runs = np.sort(NUMBERS)
    options = {"touching": False, "margin": 0.25}
    expected = within(reference.box_pairs(BOXES, **options), runs, runs)
    options["group_by"] = NAMES[runs]
    assert abut.count_pairs(BOXES, **options) == len(expected)
    assert sorted(np.vstack(list(abut.iter_pairs(BOXES, chunk_size=9, **options))).tolist()) == expected

    centers, radii = BOXES[:, :2], np.arange(300) % 5 / 4
    expected = within(reference.sphere_box_pairs(centers, radii, OTHER), runs, OTHER_NUMBERS)
    options = {"boxes": OTHER, "group_by": runs, "other_group_by": OTHER_NUMBERS}
    assert abut.find_sphere_pairs(centers, radii, sorted=True, **options).tolist() == expected
    assert abut.count_sphere_pairs(centers, radii, **options) == len(expected)
    assert sum(map(len, abut.iter_sphere_pairs(centers, radii, **options))) == len(expected)
    assert abut.find_pairs([], group_by=[]).shape == (0, 2)


def test_real_annotations_by_name_and_image(data):
    frame = pd.read_csv(data / "bccd_annotations.csv")
    assert abut.count_pairs(frame) == 1_731_842
    assert abut.count_pairs(frame, group_by=frame["filename"]) == 3_501


def test_missing_rows_pair_with_nothing():
    boxes, other = BOXES.copy(), OTHER.copy()
    boxes[::7], other[3::5] = np.nan, np.nan
    options = {"missing": "skip", "sorted": True}
    assert abut.find_pairs(boxes, **options).tolist() == reference.box_pairs(boxes)
    assert abut.find_pairs(BOXES, other, **options).tolist() == reference.box_pairs(BOXES, other)
    expected = within(reference.box_pairs(boxes), NUMBERS, NUMBERS)
    assert abut.find_pairs(boxes, group_by=NUMBERS, **options).tolist() == expected
    expected = reference.sphere_pairs(boxes[:, :2], np.ones(300))
    assert abut.find_sphere_pairs(boxes[:, :2], 1, **options).tolist() == expected

    bounds = shapely.bounds([None, shapely.box(*UNIT), shapely.Polygon(), shapely.Point(1, 1)])
    assert [chunk.tolist() for chunk in abut.iter_pairs(bounds, missing="skip")] == [[[1, 3]]]
    assert abut.count_pairs(np.full((9, 4), np.nan), missing="skip") == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"missing": "skip"}, "row 2 of boxes: max.y is NaN"),
        ({"missing": "skip", "group_by": [7, 5, 3]}, "row 2 of boxes: max.y is NaN"),
        ({"missing": "drop"}, "missing must be 'raise' or 'skip', not 'drop'"),
        ({"group_by": [1, 2]}, "group_by must have shape (3,), a label for each row, not (2,)"),
        ({"group_by": "abc"}, "group_by must be a label for each row"),
        ({"group_by": [1, [2], 3]}, "row 1 of group_by: [2] is not hashable"),
        ({"group_by": np.array([1, 1, np.nan])}, "row 2 of group_by: nan is no label"),
        ({"group_by": [1, np.nan, np.nan]}, "row 1 of group_by: nan is no label"),
        ({"group_by": np.array([1, 2, "NaT"], "M8[D]")}, "row 2 of group_by: NaT is no label"),
        ({"group_by": ["a", pd.NA, "b"]}, "row 1 of group_by: <NA> is no label"),
        ({"group_by": np.ma.masked_equal([1, 2, 3], 2)}, "row 1 of group_by: a label is masked"),
        ({"group_by": pd.Categorical(["a", None, "b"])}, "row 1 of group_by: nan is no label"),
        ({"other_group_by": [1, 2, 3]}, "two sets need both"),
        ({"other": [UNIT], "group_by": [1, 2, 3]}, "two sets need both"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.find_pairs([[np.nan] * 4, UNIT, [0, 0, 1, np.nan]], **options)
