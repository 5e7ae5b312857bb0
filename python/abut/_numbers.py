"""Turns whatever the user has into arrays of floats or of 64-bit words, without changing a value."""

import math
import numbers
import operator
import sys
from collections.abc import Sized
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Words: TypeAlias = NDArray[np.uint64]

# Every integer below this in magnitude is a float64.
EXACT_INTEGERS = 2**53


def reject(index: tuple[int, ...], name: str, cause: str) -> NoReturn:
    """Raises the error for the element at `index`, which is empty if the argument is a single number."""
    raise ValueError(f"row {index[0]} of {name}: {cause}" if index else f"{name}: {cause}")


def first_index(flags: NDArray[np.bool_]) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(flags.argmax(), flags.shape))


def unit_of(values: Any) -> str:
    """The unit of a quantity from Astropy, Pint or unyt. Empty for anything else."""
    owner = values.dtype if hasattr(type(values), "iloc") and values.ndim == 1 else values  # pint-pandas
    if isinstance(owner, np.dtype) or hasattr(type(owner), "iloc"):
        return ""
    unit = getattr(owner, "unit", None) or getattr(owner, "units", None)
    return "" if unit is None or str(unit) == "dimensionless" else str(unit)


def as_floats(values: ArrayLike, name: str, allow_missing: bool = False) -> Floats:
    """The values as float32 or float64. An array that is one of those already is not copied.

    With `allow_missing`, None, pandas's NA and a masked value become NaN.
    """
    if allow_missing and isinstance(values, np.ndarray) and np.any(getattr(values, "mask", False)):
        is_masked = np.ma.getmaskarray(values)
        return np.where(is_masked, np.nan, as_floats(np.where(is_masked, 0, np.asarray(values)), name, True))
    array = as_array(values, name)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "f" and size > 8:
        return _narrowed(array, name)
    if kind == "f" and size <= 4:
        return array.astype(np.float32, copy=False)
    if kind in "fiu":
        floats = array.astype(np.float64, copy=False)
        # NumPy has already rounded the integers of a list that holds floats too, or of a column with gaps.
        if kind != "f" or getattr(values, "dtype", None) is not array.dtype:
            _require_exact_integers(values, floats, name)
        return floats
    if kind in "OUST":
        return _floats_one_by_one(values, name, allow_missing)
    raise ValueError(f"{name} must hold real numbers, not {array.dtype}")


def _narrowed(values: Floats, name: str) -> Floats:
    """Long doubles as float64, which must hold each of them exactly."""
    with np.errstate(all="ignore"):
        result = values.astype(np.float64)
    changed = (result != values) & ~np.isnan(values)
    if changed.any():
        index = first_index(changed)
        reject(index, name, _inexact(values[index]))
    return result


def as_words(values: ArrayLike, name: str, *, bits: int = 64, signed: bool = False) -> Words:
    """Integers of `bits` bits as uint64. With `signed`, a negative one stands for its bits, as ~4 does."""
    array = as_array(values, name)
    if array.dtype.kind not in "iu":
        # NumPy makes floats of a list that holds integers from both sides of 2**63.
        array = np.array(as_objects(values))
        for index, value in np.ndenumerate(array):
            if not isinstance(value, numbers.Integral) or isinstance(value, bool):
                reject(index, name, f"{value!r} is not an integer")
            array[index] = int(value)
    lowest, highest = -(2 ** (bits - 1)) if signed else 0, 2**bits - 1
    if array.size and not lowest <= int(array.min()) <= int(array.max()) <= highest:
        index = next(i for i, value in np.ndenumerate(array) if not lowest <= int(value) <= highest)
        reject(index, name, f"{array[index]} is not between {lowest} and {highest}")
    if array.dtype == object:
        array = np.asarray(array & highest, dtype=object)
    return array.astype(np.uint64, copy=False)


def as_count(value: int, name: str, lowest: int) -> int:
    """An integer argument that counts something. No list is longer than an intp can count."""
    count = operator.index(value)
    if count < lowest:
        raise ValueError(f"{name} ({count}) must be {lowest} or more")
    return min(count, sys.maxsize)


def as_array(values: Any, name: str) -> NDArray[Any]:
    """The values in a NumPy array of whatever dtype they have."""
    # A masked array is known by its attribute, because importing numpy.ma is slow.
    if isinstance(values, np.ndarray) and np.any(getattr(values, "mask", False)):
        reject(first_index(np.ma.getmaskarray(values)), name, "a value is masked")
    if isinstance(values, list | tuple) and any(
        hasattr(k, "unit") or hasattr(k, "units") for k in set(map(type, values))
    ):
        raise ValueError(f"{name} is a list of quantities, whose units may differ; make one quantity of it")
    kind = type(values)
    try:
        if hasattr(kind, "iat"):  # pandas, for which this is several times quicker
            return np.asarray(values.to_numpy())
        if hasattr(kind, "__dlpack__") and not hasattr(kind, "__array__"):
            return np.from_dlpack(values)
        return np.asarray(values.magnitude if hasattr(kind, "magnitude") else values)  # Pint would warn
    except (BufferError, RuntimeError, TypeError) as error:
        raise ValueError(f"{name} cannot be read as an array in main memory: {error}") from None
    except ValueError as error:
        if isinstance(values, list | tuple):
            lengths = [len(row) if isinstance(row, Sized) else 1 for row in values]
            for row, length in enumerate(lengths):
                if length != lengths[0]:
                    reject((row,), name, f"its length is {length}, but that of row 0 is {lengths[0]}")
        raise ValueError(f"{name} is not a table of numbers: {error}") from None


def as_objects(values: Any) -> NDArray[np.object_]:
    """The values as they are. Asked for an array, a column with gaps makes floats of its integers first."""
    for method in ("to_pylist", "to_list"):  # Arrow; pandas and Polars
        if hasattr(type(values), method):
            return np.array(getattr(values, method)(), dtype=object)
    return (
        as_array(values, "the input").astype(object)
        if hasattr(values, "__dlpack__")
        else np.asarray(values, dtype=object)
    )


def _require_exact_integers(values: ArrayLike, floats: Floats, name: str) -> None:
    if floats.size == 0 or -EXACT_INTEGERS < floats.min() <= floats.max() < EXACT_INTEGERS:
        return
    suspects = np.argwhere(np.isfinite(floats) & (np.abs(floats) >= EXACT_INTEGERS))
    if len(suspects):
        objects = as_objects(values)
        for index in map(tuple, suspects.tolist()):
            _as_float(objects[index], index, name)


def _floats_one_by_one(values: ArrayLike, name: str, allow_missing: bool) -> Floats:
    objects = as_objects(values)
    floats = np.empty(objects.shape)
    for index, value in np.ndenumerate(objects):
        is_missing = allow_missing and (value is None or type(value).__name__ == "NAType")
        floats[index] = math.nan if is_missing else _as_float(value, index, name)
    return floats


def _as_float(value: Any, index: tuple[int, ...], name: str) -> float:
    if isinstance(value, float):
        return value
    if not isinstance(value, numbers.Number) or isinstance(value, complex | np.complexfloating):
        advice = "; of geometries, pass shapely.bounds()" if hasattr(value, "geom_type") else ""
        reject(index, name, f"{value!r} is not a real number{advice}")
    try:
        rounded = float(value)  # type: ignore[arg-type]
    except OverflowError:
        reject(index, name, "a value is too large for float64")
    # A Decimal or a Fraction rounds as the literal 0.1 does, but the other types are meant exactly.
    exact = int(value) if isinstance(value, numbers.Integral) else value
    if isinstance(exact, int | np.floating) and rounded != exact and not math.isnan(rounded):
        reject(index, name, _inexact(value))
    return rounded


def _inexact(value: object) -> str:
    return f"{value!s} is not exactly a float64; to accept rounding, convert with astype('float64') first"
