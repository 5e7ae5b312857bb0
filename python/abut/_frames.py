"""Puts a data frame's columns in the order that their names ask for. It imports no data frame library."""

import re
from typing import Any, NamedTuple

import numpy as np

from abut._numbers import as_floats


class _Meaning(NamedTuple):
    part: str  # one of _QUALIFIERS, or "place" for an axis's bare name
    axis: int


_AXES = ("x lon lng long longitude easting", "y lat latitude northing", "z")
_QUALIFIERS = {
    "min": "min minimum lo low lower start begin tl topleft ll",
    "max": "max maximum hi high upper end br bottomright ur 2",
    "0": "0",
    "1": "1",  # the max beside a 0, and else the min
    "center": "c center centre centroid mid",
    "size": "size length half halfsize halfextent",
}
_WORDS = {
    "min": ("left west", "south", ""),
    "max": ("right east", "north", ""),
    "side": ("", "top", "front near"),  # which of two sides is the min depends on how the axis runs
    "far side": ("", "bottom", "back far"),
    "size": ("w width", "h height", "depth"),
}
_PREFIXES = ("", "bbox", "box", "bb", "bounds", "boundingbox", "bndbox", "aabb", "rect")


def _dictionary() -> dict[str, _Meaning]:
    meanings = {}
    for axis, names in enumerate(_AXES):
        for name in names.split():
            meanings[name] = _Meaning("place", axis)
            for part, words in _QUALIFIERS.items():
                for word in words.split():
                    meanings[name + word] = meanings[word + name] = _Meaning(part, axis)
        for part, words_by_axis in _WORDS.items():
            meanings.update(dict.fromkeys(words_by_axis[axis].split(), _Meaning(part, axis)))
    return meanings


_MEANINGS = _dictionary()


def box_columns(values: Any, name: str) -> Any:
    """A frame's mins and maxes, if its columns name them. What has no such names is left as it is."""
    labels = _labels(values)
    meanings = [_meaning(label) for label in labels]
    if not any(meanings):
        return values

    ends = [_ends(values, name, labels, meanings, axis) for axis in range(3)]
    if ends[2] == (None, None):
        ends.pop()
    wanted = [low for low, _ in ends] + [high for _, high in ends]
    if None not in wanted:
        return _select(values, wanted)
    # Some names are unknown. Position will do if it is what all the known ones say.
    known = [label for label, meaning in zip(labels, meanings, strict=True) if meaning]
    in_place = [label for label, expected in zip(labels, wanted, strict=False) if label == expected]
    if len(labels) == len(wanted) and known == in_place:
        return values
    raise ValueError(
        f"the columns of {name} ({', '.join(map(str, labels))}) do not name a min and a max on each axis; "
        "name them xmin, ymin, xmax and ymax, or pass an array of mins then maxes"
    )


def point_columns(values: Any) -> Any:
    """A frame whose columns are just x, y and perhaps z, in that order. Others are left as they are."""
    labels = _labels(values)
    by_name = {str(label).lower(): label for label in labels}
    axes = "xyz"[: len(labels)]
    return (
        _select(values, [by_name[axis] for axis in axes])
        if axes and sorted(by_name) == list(axes)
        else values
    )


def _labels(values: Any) -> list[Any]:
    """The names of the columns of an Arrow table, a pandas or Polars frame, or one row of a pandas frame."""
    for attribute in ("column_names", "columns"):
        if hasattr(type(values), attribute):
            return list(getattr(values, attribute))
    return list(values.index) if hasattr(type(values), "iloc") else []


def _select(frame: Any, labels: list[Any]) -> Any:
    return frame.select(labels) if hasattr(type(frame), "column_names") else frame[labels]


def _meaning(label: Any) -> _Meaning | None:
    """Goes by letters and digits alone, and passes over a unit in brackets."""
    word = re.sub(r"[(\[].*[)\]]\s*$|[\W_]", "", label.lower()) if isinstance(label, str) else ""
    return next(filter(None, (_MEANINGS.get(word.removeprefix(prefix)) for prefix in _PREFIXES)), None)


def _ends(
    frame: Any, name: str, labels: list[Any], meanings: list[_Meaning | None], axis: int
) -> tuple[Any, Any]:
    """The labels of an axis's min and max, or None for one that is not there."""

    def find(*parts: str) -> Any:
        found = [
            label
            for label, meaning in zip(labels, meanings, strict=True)
            if meaning and meaning.axis == axis and meaning.part in parts
        ]
        if len(found) > 1:
            raise ValueError(f"the columns {found[0]} and {found[1]} of {name} compete for one value")
        return found[0] if found else None

    low, high = (find("min", "0"), find("max", "1")) if find("0") else (find("min", "1"), find("max"))
    if high and not low:
        return find("place"), high  # as in x, y, x2, y2
    if low or high:
        return low, high
    side, far_side = find("side"), find("far side")
    if side and far_side and np.any(as_floats(frame[side], name) > as_floats(frame[far_side], name)):
        return far_side, side
    return side, far_side
