"""Puts a data frame's columns in the order that their names ask for. It imports no data frame library."""

import re
from collections import defaultdict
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
    "delta": "d delta v vel velocity",
}
_WORDS = {
    "min": ("left west", "south", ""),
    "max": ("right east", "north", ""),
    "side": ("", "top", "front near"),  # which of two sides is the min depends on how the axis runs
    "far side": ("", "bottom", "back far"),
    "size": ("w width", "h height", "depth"),
}
_PREFIXES = ("", "bbox", "box", "bb", "bounds", "boundingbox", "bndbox", "aabb", "rect")
# One letter says little, so these count only where they are all the columns.
_INITIALS = [
    {word[0]: word for word in words.split()} for words in ("west south east north", "left top right bottom")
]
_PLAIN = (np.ndarray, list, tuple)
_COLUMNS_OF_A_BOX = 4  # at the least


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
    if not labels:
        return values
    meanings = _meanings(labels)
    ends = [_ends(values, name, labels, meanings, axis) for axis in range(3)]
    if ends[2] == (None, None):
        ends.pop()
    wanted = [low for low, _ in ends] + [high for _, high in ends]
    if None not in wanted:
        return _select(values, wanted)

    # Some names are unknown. Position will do if no name says otherwise.
    known = [label for label, meaning in zip(labels, meanings, strict=True) if meaning]
    placed = zip(labels, wanted, strict=True) if len(labels) == len(wanted) else ()
    if known == [label for label, expected in placed if label == expected] and _mins_then_maxes(labels):
        return values
    raise ValueError(
        f"the columns of {name} ({', '.join(map(str, labels))}) do not name a min and a max on each axis; "
        "name them xmin, ymin, xmax and ymax, or pass an array of mins then maxes"
    )


def with_axes_agreeing(*arguments: Any) -> tuple[Any, ...]:
    """Where several of a call's arguments name their axes, frames of points get the order that boxes have.

    A frame such as lat, lon is otherwise left as it is, since the plain rows that it meets are in that order.
    """
    labels = list(map(_labels, arguments))
    if sum(map(bool, labels)) < 2 or sum(any(_meanings(each)) for each in labels) < 2:
        return arguments
    return tuple(map(_in_order_of_axes, arguments, labels))


def _in_order_of_axes(values: Any, labels: list[Any]) -> Any:
    by_axis = {each.axis: label for label, each in zip(labels, _meanings(labels), strict=True) if each}
    axes = list(range(len(labels)))
    return _select(values, [by_axis[axis] for axis in axes]) if axes and sorted(by_axis) == axes else values


def _labels(values: Any) -> list[Any]:
    """The names of the columns of an Arrow table, a pandas or Polars frame, or one row of a pandas frame."""
    if values is None or isinstance(values, _PLAIN):
        return []
    for attribute in ("column_names", "columns"):
        if hasattr(type(values), attribute):
            return list(getattr(values, attribute))
    return list(values.index) if hasattr(type(values), "iloc") else []


def _select(frame: Any, labels: list[Any]) -> Any:
    return frame.select(labels) if hasattr(type(frame), "column_names") else frame[labels]


def _words(label: Any) -> list[str]:
    """A name's runs of letters and digits, without a unit in brackets. Pandas's levels count as one name."""
    levels = label if isinstance(label, tuple) else (label,)
    text = " ".join(level for level in levels if isinstance(level, str))
    return re.findall(r"[^\W_]+", re.sub(r"[(\[].*[)\]]\s*$", "", text.lower()))


def _meanings(labels: list[Any]) -> list[_Meaning | None]:
    names = ["".join(_words(label)) for label in labels]
    stem = names[0].rstrip("01") if names else ""
    if any(names == [f"{stem}{start + n}" for n in range(len(names))] for start in (0, 1)):
        return [None] * len(names)  # such as x0 to x3, which only count the columns
    for initials in _INITIALS:
        if sorted(names) == sorted(initials):
            names = [initials[name] for name in names]
    meanings = [
        next(filter(None, (_MEANINGS.get(name.removeprefix(prefix)) for prefix in _PREFIXES)), None)
        for name in names
    ]
    if any(meaning and meaning.part != "size" for meaning in meanings):  # a size may be the image's
        return meanings
    return _tagged_meanings(labels) or meanings


def _tagged_meanings(labels: list[Any]) -> list[_Meaning | None]:
    """Empty unless one box's columns have the same words before or after, as gt_xmin and gt_ymin do."""
    by_tag: dict[tuple[str, ...], dict[int, _Meaning]] = defaultdict(dict)
    for column, words in enumerate(map(_words, labels)):
        for cut in range(1, len(words)):
            for tag, name in (words[:cut], words[cut:]), (words[cut:], words[:cut]):
                if meaning := _MEANINGS.get("".join(name)):
                    by_tag[tuple(tag)][column] = meaning
    boxes = [found for found in by_tag.values() if len(found) >= min(len(labels), _COLUMNS_OF_A_BOX)]
    return [boxes[0].get(column) for column in range(len(labels))] if len(boxes) == 1 else []


def _mins_then_maxes(labels: list[Any]) -> bool:
    """Whether each two names such as tmin and tmax are where a box has them."""
    names = ["".join(_words(label)) for label in labels]
    return all(
        names.index(twin) == column + len(names) // 2
        for column, name in enumerate(names)
        for low, high in (("min", "max"), ("start", "end"), ("low", "high"))
        if (twin := name.replace(low, high)) != name and twin in names
    )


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
