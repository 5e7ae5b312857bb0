"""Turns labels of any hashable kind, in one column or several, into numbers that are equal where they are."""

import datetime
import numbers
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abut import _core
from abut._frames import column_of, labels_of
from abut._numbers import as_array, as_objects, reject
from abut._space import require_same_rows

Labels: TypeAlias = ArrayLike | Sequence[Hashable] | Sequence[ArrayLike]
Numbers: TypeAlias = NDArray[np.uint32]

# The library takes any number below this as a label.
_NUMBERS = 2**32 - 1
_TIMES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


class LabelledSet(NamedTuple):
    """A set of shapes, and the labels that the user gave it."""

    name: str  # of the shapes' argument
    shapes: Any  # as the user gave them
    table: _core.Table
    labels: Labels | None


class _Column(NamedTuple):
    name: str  # of its argument
    values: NDArray[Any]
    categories: NDArray[Any] | None  # if there are any, the values are their positions


class _Time(NamedTuple):
    """A moment or a duration, which is equal however it was written."""

    kind: str
    microseconds: int
    nanoseconds: float


def group_numbers(first: LabelledSet, second: LabelledSet, skip_missing: bool) -> list[Numbers]:
    """A number for each row of each set. With one set, `second` has no shapes."""
    if second.labels is None and second.shapes is not None and _column_names(first):
        inherited = second._replace(labels=first.labels)
        second = inherited if _column_names(inherited) else second
    if first.labels is None or (second.shapes is None) != (second.labels is None):
        raise ValueError("one set takes group_by alone, and two sets need both group_by and other_group_by")
    sides = [_columns(first, "group_by", skip_missing)]
    if second.labels is not None:
        sides.append(_columns(second, "other_group_by", skip_missing))
        if len(sides[0]) != len(sides[1]):
            raise ValueError(f"group_by has {len(sides[0])} columns, but other_group_by has {len(sides[1])}")
        if sides[0].keys() == sides[1].keys():
            sides[1] = {key: sides[1][key] for key in sides[0]}

    result, *others = map(_numbered, zip(*(side.values() for side in sides), strict=True))
    for other in others:
        both = np.concatenate(result).astype(np.uint64) << np.uint64(32) | np.concatenate(other)
        combined = np.unique(both, return_inverse=True)[1].astype(np.uint32)
        result = np.split(combined, [len(result[0])])[: len(sides)]
    return result


def _column_names(given: LabelledSet) -> list[str]:
    """The labels as names of the frame's columns, or an empty list if they are something else."""
    names: Any = [given.labels] if isinstance(given.labels, str) else given.labels
    if not isinstance(names, list | tuple) or len(names) > len(known := labels_of(given.shapes)):
        return []
    if not all(isinstance(name, str) for name in names):
        return []
    could_be_labels = len(names) == len(given.table) and not isinstance(given.labels, str)
    if unknown := [name for name in names if name not in known]:
        if could_be_labels:
            return []
        raise ValueError(
            f"the labels are not one for each row, and {given.name} has no column {unknown[0]!r}"
        )
    # The two rows of a frame of left, top, right and bottom may well be labelled "left" and "right".
    is_geometry = any(role in ("min", "max", "side") for role, _, _ in _core.column_meanings(list(names)))
    return [] if could_be_labels and is_geometry else list(names)


def _columns(given: LabelledSet, name: str, skip_missing: bool) -> dict[Any, _Column]:
    """The columns of one set's labels, by their own names where they have any."""
    labels: Any = given.labels
    if names := _column_names(given):
        columns = [given.shapes[each] for each in names]
    elif headers := labels_of(labels):
        columns = [column_of(labels, headers, index) for index in range(len(headers))]
    elif isinstance(labels, np.ndarray) and labels.ndim == 2 and labels.shape[1]:
        columns = list(labels.T)
    elif isinstance(labels, list | tuple) and labels and all(map(_is_column, labels)):
        columns = list(labels)
    else:
        columns = [labels]
    require_same_rows([(given.name, given.shapes), *((name, column) for column in columns)])

    keys = names or labels_of(labels) or [getattr(column, "name", None) for column in columns]
    missing = np.frombuffer(given.table.missing_rows(), np.bool_) if skip_missing else None
    read = [_read_column(column, name, len(given.table), missing) for column in columns]
    return dict(zip(keys if len(set(keys)) == len(read) else range(len(read)), read, strict=True))


def _is_column(item: Any) -> bool:
    """A tuple is one label, as it is to a dictionary."""
    return isinstance(item, list) or (
        hasattr(item, "__array__") and hasattr(item, "__len__") and not np.isscalar(item)
    )


def _read_column(labels: Any, name: str, rows: int, missing: NDArray[np.bool_] | None) -> _Column:
    is_array = hasattr(labels, "__array__") or hasattr(labels, "__dlpack__")
    if isinstance(labels, str | bytes) or not (is_array or hasattr(labels, "__len__")):
        raise ValueError(f"{name} must be a label for each row, or name columns of the frame, not {labels!r}")
    if isinstance(labels, np.ndarray) and np.any(getattr(labels, "mask", False)):
        is_masked = np.ma.getmaskarray(labels) & (True if missing is None else ~missing)
        if is_masked.any():
            reject((int(is_masked.argmax()),), name, "a label is masked")
        labels = labels.view(np.ndarray)

    categories = None
    if getattr(getattr(labels, "dtype", None), "name", None) == "category":  # pandas has numbered them
        categorical = getattr(labels, "array", labels)
        values, categories = categorical.codes, np.asarray(categorical.categories)
    elif not is_array:  # NumPy would make text of a list's 1 beside its "1", and a table of its tuples
        values = np.fromiter(labels, object, len(labels))
    elif (values := as_array(labels, name)).dtype.kind == "f" and np.isnan(values).any():
        values = as_objects(labels)  # a gap may have made floats of integers
    if values.shape != (rows,):
        raise ValueError(f"{name} must have shape ({rows},), a label for each row, not {values.shape}")

    if missing is not None and missing.any():  # such a row needs no label, so it borrows one
        if missing.all():
            return _Column(name, np.full(rows, None), None)
        values = values[np.where(missing, missing.argmin(), np.arange(rows))]
    if categories is not None and rows and values.min() < 0:
        reject((int(values.argmin()),), name, "nan is no label, as it does not equal itself")
    return _Column(name, values, categories)


def _numbered(columns: Sequence[_Column]) -> list[Numbers]:
    """Numbers one column of each set."""
    arrays = [column.values for column in columns]
    if len({array.dtype for array in arrays}) == 1 and all(
        a.dtype.kind in "mM" and not np.isnat(a).any() for a in arrays
    ):
        columns = [column._replace(values=column.values.view(np.int64)) for column in columns]  # of one unit
        arrays = [column.values for column in columns]
    compare_as_they_are = len(columns) == 1 or all(column.categories is None for column in columns)
    if compare_as_they_are and all(array.dtype.kind in "biu" and array.size for array in arrays):
        lowest = min(int(array.min()) for array in arrays)
        if max(int(array.max()) for array in arrays) - lowest < _NUMBERS:
            offset = np.uint32(lowest % 2**32)  # both sides wrap alike
            return [np.subtract(array, offset, dtype=np.uint32, casting="unsafe") for array in arrays]

    codes, distinct = zip(*map(_distinct_labels, columns), strict=True)
    if len(columns) == 1 and not _has_times(distinct[0]):
        return [codes[0].astype(np.uint32, copy=False)]
    keys = [list(map(_key, labels)) if _has_times(labels) else labels for labels in distinct]
    if len(columns) == 2:
        _require_comparable(*keys)
        _require_same_precision(*arrays)
    shared = _core.LabelNumbers()
    return [
        np.frombuffer(shared.number(np.fromiter(labels, object, len(labels))), np.uint32)[positions]
        for positions, labels in zip(codes, keys, strict=True)
    ]


def _distinct_labels(column: _Column) -> tuple[NDArray[Any], list[Any]]:
    """Each row's position in a list of the labels, and that list."""
    name, values, categories = column
    if categories is not None:
        return values, _as_list(categories)
    found = _core.LabelNumbers()
    try:
        if values.dtype == object:
            return np.frombuffer(found.number(values), np.uint32), found.labels()
        # The rows of a group usually come together, so only one label of each run is made an object.
        is_start = np.ones(len(values), bool)
        is_start[1:] = values[1:] != values[:-1]
        starts = np.flatnonzero(is_start)
        heads = values[starts]
        if np.any(heads != heads):
            _reject_bad_label(values, name)
        if values.dtype.kind in "mM":
            times, positions = np.unique(values, return_inverse=True)
            return positions, _as_list(times)
        codes = np.frombuffer(found.number(heads.astype(object)), np.uint32)
    except (TypeError, ValueError):
        _reject_bad_label(values, name)
        raise
    return np.repeat(codes, np.diff(starts, append=len(values))), found.labels()


def _as_list(labels: NDArray[Any]) -> list[Any]:
    return list(
        labels if labels.dtype.kind in "mM" else labels.tolist()
    )  # which makes integers of some times


def _reject_bad_label(column: NDArray[Any], name: str) -> None:
    for row, label in enumerate(column):
        try:
            hash(label)
        except TypeError:
            reject((row,), name, f"{label!r} is not hashable")
        is_itself = label == label
        if not isinstance(is_itself, bool | np.bool_) or not is_itself:
            reject((row,), name, f"{label} is no label, as it does not equal itself")


def _has_times(labels: list[Any]) -> bool:
    return any(issubclass(kind, (*_TIMES, tuple)) for kind in set(map(type, labels)))


def _key(label: Any) -> Any:
    """Equal times from NumPy, pandas and the standard library do not hash alike, so they get one form."""
    if isinstance(label, tuple):
        return tuple(map(_key, label))
    if not isinstance(label, _TIMES):
        return label
    time: Any = label.to_numpy() if hasattr(label, "to_numpy") else label  # pandas gives it in UTC
    if isinstance(time, datetime.datetime) and (offset := time.utcoffset()) is not None:
        time = time.replace(tzinfo=None) - offset
    if isinstance(time, datetime.timedelta | np.timedelta64):
        kind, time, unit = "durations", np.timedelta64(time), "m8[us]"
    else:
        kind = "times with a time zone" if getattr(label, "tzinfo", None) else "times without a time zone"
        time, unit = np.datetime64(time), "M8[us]"
    whole = time.astype(unit)
    return _Time(kind, int(whole.view(np.int64)), float((time - whole) / np.timedelta64(1, "ns")))


def _kind(label: Any) -> str:
    if isinstance(label, _Time):
        return label.kind
    if isinstance(label, tuple):
        return f"({', '.join(map(_kind, label))})"
    if isinstance(label, numbers.Number | np.bool_):
        return "numbers"
    return "text" if isinstance(label, str) else "bytes" if isinstance(label, bytes) else type(label).__name__


def _kinds(labels: list[Any]) -> set[str]:
    examples = dict(zip(map(type, labels), labels, strict=True))
    differ_inside = any(issubclass(kind, tuple) for kind in examples)
    return set(map(_kind, labels if differ_inside else examples.values())) - {"NoneType"}


def _require_comparable(first: list[Any], second: list[Any]) -> None:
    """Labels of different kinds are never equal, so their rows would silently pair with nothing."""
    kinds, other_kinds = _kinds(first), _kinds(second)
    if kinds == other_kinds or not kinds or not other_kinds:
        return
    unmatched = [set(map(str, set(a).difference(b))) for a, b in ((first, second), (second, first))]
    if kinds.isdisjoint(other_kinds) or not unmatched[0].isdisjoint(unmatched[1]):  # such as 1 and "1"
        raise ValueError(
            f"group_by holds {' and '.join(sorted(kinds))}, but other_group_by holds "
            f"{' and '.join(sorted(other_kinds))}, and these cannot be compared; convert them to one type"
        )


def _require_same_precision(first: NDArray[Any], second: NDArray[Any]) -> None:
    """The 0.1 of float32 is not the 0.1 of float64."""
    if first.dtype.kind == second.dtype.kind == "f" and first.dtype != second.dtype:
        narrow, wide = sorted((first, second), key=lambda array: array.itemsize)
        with np.errstate(over="ignore"):
            rounded = wide.astype(narrow.dtype)
        if np.isin(rounded[rounded != wide], narrow).any():
            raise ValueError(
                f"group_by holds {first.dtype}, but other_group_by holds {second.dtype}, and these cannot be "
                "compared; convert them to one type"
            )
