"""Turns labels of any hashable kind into numbers, which are equal where the labels are."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abut import _core
from abut._numbers import reject
from abut._shapes import Sets

Labels: TypeAlias = ArrayLike | Sequence[Hashable]
Numbers: TypeAlias = NDArray[np.uint32]

# The library takes any number below this as a label.
_NUMBERS = 2**32 - 1


def group_numbers(sets: Sets, group_by: Labels | None, other_group_by: Labels | None) -> list[Numbers]:
    """A number for each row of each set."""
    first, second = sets
    if group_by is None or (second is None) != (other_group_by is None):
        raise ValueError("one set takes group_by alone, and two sets need both group_by and other_group_by")
    columns = {"group_by": _as_column(group_by, "group_by", len(first))}
    if second is not None:
        columns["other_group_by"] = _as_column(other_group_by, "other_group_by", len(second))

    if all(column.dtype.kind in "biu" and column.size for column in columns.values()):
        lowest = min(int(column.min()) for column in columns.values())
        if max(int(column.max()) for column in columns.values()) - lowest < _NUMBERS:
            offset = np.uint32(lowest % 2**32)  # both sides wrap alike
            return [np.subtract(c, offset, dtype=np.uint32, casting="unsafe") for c in columns.values()]
    if all(column.dtype.kind in "mM" for column in columns.values()):  # in one unit, to hash alike
        unit = np.result_type(*columns.values())
        columns = {name: column.astype(unit) for name, column in columns.items()}
    numbers = _core.LabelNumbers()
    return [_numbered(column, name, numbers) for name, column in columns.items()]


def _as_column(labels: Any, name: str, rows: int) -> NDArray[Any]:
    if isinstance(labels, str | bytes) or not hasattr(labels, "__len__"):
        raise ValueError(f"{name} must be a label for each row, such as a frame's column, not {labels!r}")
    if isinstance(labels, np.ndarray) and np.any(getattr(labels, "mask", False)):
        reject((int(np.ma.getmaskarray(labels).argmax()),), name, "a label is masked")
    # NumPy would make text of a list's 1 beside its "1", and a table of its tuples.
    column = np.asarray(labels) if hasattr(labels, "__array__") else np.fromiter(labels, object, len(labels))
    if column.shape != (rows,):
        raise ValueError(f"{name} must have shape ({rows},), a label for each row, not {column.shape}")
    return column


def _numbered(column: NDArray[Any], name: str, numbers: _core.LabelNumbers) -> Numbers:
    try:
        if column.dtype == object:
            return np.frombuffer(numbers.number(column), np.uint32)
        # The rows of a group usually come together, so only one label of each run is made an object.
        is_start = np.ones(len(column), bool)
        is_start[1:] = column[1:] != column[:-1]
        starts = np.flatnonzero(is_start)
        heads = column[starts]
        if np.any(heads != heads):  # NaT would become None
            _reject_bad_label(column, name)
        found = np.frombuffer(numbers.number(heads.astype(object)), np.uint32)
    except (TypeError, ValueError):
        _reject_bad_label(column, name)
        raise
    return np.repeat(found, np.diff(starts, append=len(column)))


def _reject_bad_label(column: NDArray[Any], name: str) -> None:
    for row, label in enumerate(column):
        try:
            hash(label)
        except TypeError:
            reject((row,), name, f"{label!r} is not hashable")
        is_itself = label == label
        if not isinstance(is_itself, bool | np.bool_) or not is_itself:
            reject((row,), name, f"{label} is no label, as it does not equal itself")
