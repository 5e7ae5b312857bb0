"""Reads one data frame by the names of its columns. It imports no data frame library.

The compiled module knows the names, and shares them with the command.
"""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from abut import _core
from abut._numbers import EXACT_INTEGERS, Floats, as_floats, first_index, reject, unit_of

Kind: TypeAlias = Literal["boxes", "points", "deltas"]
_Meaning: TypeAlias = tuple[str, int, bool]  # the role, the axis, and whether it is a longitude or a latitude

_ROLES_ON_AN_AXIS = ("min", "max", "side", "point")
_FEW_ROWS = 1000  # beyond this, copying the numbers costs more than asking for the columns
_OPPOSITES = (("min", "max"), ("start", "end"), ("low", "high"))
# Beside x and y, such a column is z to some people and a mere attribute to others.
_PERHAPS_Z = ("alt", "elev", "up")


class Reading(NamedTuple):
    """An argument's numbers, and what it says about them."""

    values: Any
    order: tuple[int, ...] = ()  # the axes in the order in which their columns came; empty if none is named
    labels: tuple[Any, ...] = ()  # of a frame that was read by position
    units: tuple[tuple[int, str], ...] = ()  # an axis and its unit, for each column that has one
    on_globe: bool = False
    crs: Any = None


class _Layout(NamedTuple):
    columns: Sequence[int]  # mins then maxes, or a point's coordinates
    units: Sequence[str]  # of each of those
    on_globe: bool
    order: tuple[int, ...] = ()
    forms: Sequence[str] = ()  # how each axis of a box names its two sides
    angles: Sequence[int] = ()


class _NamedRows:
    """A list of named tuples, as a frame."""

    def __init__(self, rows: Sequence[Any], name: str) -> None:
        self._rows = rows
        for index, row in enumerate(rows):
            if getattr(row, "_fields", None) != self.columns:
                reject((index,), name, f"its fields are not those of row 0 ({', '.join(self.columns)})")

    @property
    def columns(self) -> Any:
        return self._rows[0]._fields

    def __getitem__(self, label: str) -> list[Any]:
        return [getattr(row, label) for row in self._rows]


class _UnclearNames(ValueError):
    """Its text follows "the columns of boxes (a, b, c)"."""


def labels_of(values: Any) -> tuple[Any, ...]:
    """The names of a frame's columns. Whatever is no frame has none."""
    kind = type(values)
    if hasattr(kind, "collect"):
        raise ValueError(f"a {kind.__name__} holds no rows yet: call collect(), and pass the result")
    for attribute in ("column_names", "colnames", "columns"):  # Arrow; Astropy; pandas and Polars
        if hasattr(kind, attribute):
            labels = getattr(values, attribute)
            return tuple(labels.tolist() if hasattr(labels, "tolist") else labels)
    return ()


def column_of(frame: Any, labels: tuple[Any, ...], index: int) -> Any:
    if labels.count(labels[index]) == 1:
        return frame[labels[index]]
    return frame.iloc[..., index] if hasattr(type(frame), "iloc") else frame.column(index)


def read_frame(values: Any, name: str, kind: Kind, allow_missing: bool) -> Reading | None:
    """The numbers of a frame, of named tuples or of one pandas row, with x first. None for anything else."""
    if isinstance(values, list | tuple) and values:
        rows = values if hasattr(values[0], "_fields") else [values]
        if hasattr(rows[0], "_fields"):
            values = _NamedRows(rows, name)
    labels = labels_of(values)
    has_geometry = hasattr(type(values), "total_bounds")  # GeoPandas
    if not labels and not has_geometry and hasattr(type(values), "iloc"):
        labels = tuple(values.index)
    if not labels:
        return _read_geometry(values, name, kind) if has_geometry else None
    try:
        layout = _layout(labels, kind)
    except _UnclearNames as fault:
        if has_geometry:
            return _read_geometry(values, name, kind)
        wanted = "xmin, ymin, xmax and ymax" if kind == "boxes" else "x, y and perhaps z"
        raise ValueError(
            f"the columns of {name} ({', '.join(map(str, labels))}) {fault}; pass columns that are named "
            f"{wanted}, or an array, which is read by position"
        ) from None
    if has_geometry and not layout.order:
        return _read_geometry(values, name, kind)

    for index in layout.angles:
        angles = np.atleast_1d(as_floats(column_of(values, labels, index), name, allow_missing=True))
        if (is_turned := np.abs(angles) > 0).any():
            cause = (
                f"{labels[index]} is not 0, so the box may be rotated; pass its bounds without that column"
            )
            reject(first_index(is_turned), name, cause)
    table, own_units = _read_columns(values, labels, layout.columns, name, allow_missing)
    _put_mins_first(table, layout.forms)
    axes = len(table) // 2 if kind == "boxes" else len(table)
    units = [*enumerate(layout.units), *enumerate(own_units)]
    stated = tuple((column % axes, unit) for column, unit in units if unit)
    return Reading(table.T, layout.order, () if layout.order else labels, stated, layout.on_globe)


def _read_columns(
    frame: Any, labels: tuple[Any, ...], wanted: Sequence[int], name: str, allow_missing: bool
) -> tuple[Floats, list[str]]:
    """A new array with a row for each column, and the units of those that are quantities."""
    # Pandas takes longer to hand out one column than abut does to search 100 rows.
    if len(wanted) == len(labels) and hasattr(type(frame), "iat") and len(frame) <= _FEW_ROWS:
        whole = frame.to_numpy()
        if whole.ndim == 2 and whole.dtype == np.float64 and np.abs(whole).max(initial=0) < EXACT_INTEGERS:
            return whole.T[list(wanted)], []
    # One at a time, because a frame rounds its integers when it joins them to floats.
    columns = [column_of(frame, labels, index) for index in wanted]
    table = np.array([as_floats(column, name, allow_missing) for column in columns])
    return table.reshape(len(columns), -1), list(map(unit_of, columns))


def _read_geometry(shapes: Any, name: str, kind: Kind) -> Reading:
    bounds = shapes.bounds.to_numpy()
    if kind != "boxes":
        if (is_more := np.any(bounds[:, :2] < bounds[:, 2:], axis=1) | np.asarray(shapes.has_z)).any():
            reject(first_index(is_more), name, "it is no point in 2D; pass get_coordinates() of some points")
        bounds = bounds[:, :2]
    crs = shapes.crs
    if crs is not None and crs.is_geographic and kind == "boxes":
        for row in np.flatnonzero(bounds[:, 2] - bounds[:, 0] > 180):
            if _is_cut_at_180(shapes.geometry.iloc[row]):
                cause = "its parts lie on both sides of 180 degrees, so its bounds would span the map"
                reject((int(row),), name, f"{cause}; call explode() first, to give each part its own box")
    units = () if crs is None else tuple((axis, unit_name(crs.axis_info[0].unit_name)) for axis in (0, 1))
    return Reading(bounds, (0, 1), (), units, crs is not None and crs.is_geographic, crs)


def _is_cut_at_180(geometry: Any) -> bool:
    """Whether a gap in longitude between its parts is wider than the gap around the back of the globe."""
    spans = sorted(part.bounds[::2] for part in getattr(geometry, "geoms", ()) if not part.is_empty)
    if len(spans) < 2:
        return False
    west, east = np.transpose(spans)
    reached = np.maximum.accumulate(east)
    return bool((west[1:] - reached[:-1]).max() > max(west[0] + 360 - reached[-1], 0))


def unit_name(unit: str) -> str:
    """One spelling for each unit: km for kilometres."""
    return _core.stated_unit(f"x ({unit})") if unit.islower() else unit  # Mm is not mm


def _put_mins_first(columns: Floats, forms: Sequence[str]) -> None:
    """Top may be above bottom or below it, but alike in every row. Each segment runs its own way."""
    for axis, form in enumerate(forms):
        if form != "corners":
            sides = columns[axis :: len(forms)]
            is_reversed = sides[0] > sides[1]
            sides[:] = np.where(is_reversed if form == "ends" else is_reversed.any(), sides[::-1], sides)


@lru_cache
def _layout(labels: tuple[Any, ...], kind: Kind) -> _Layout:
    # The levels of a pandas column count as one name, and a number is no name.
    levels = [label if isinstance(label, tuple) else (label,) for label in labels]
    names = [" ".join(level for level in each if isinstance(level, str)) for each in levels]
    meanings = _core.column_meanings(names)
    # Only corners are read, so a width or a height is just another column, such as the image's.
    unsized = ["" if role == "size" else name for name, (role, _, _) in zip(names, meanings, strict=True)]
    fault, axes, angles = _core.match_columns(unsized if kind == "boxes" else names, kind)
    forms = [form for form, _, _ in axes]
    columns = [first for _, first, _ in axes]

    def layout(columns: Sequence[int], **rest: Any) -> _Layout:
        units = [_core.stated_unit(names[c]) or ("deg" if meanings[c][2] else "") for c in columns]
        return _Layout(columns, units, any(meanings[c][2] for c in columns), **rest)

    if kind == "boxes":
        if forms and not {"point", "sized"} & set(forms):
            columns += [second for _, _, second in axes]
            return layout(columns, order=tuple(range(len(axes))), forms=forms, angles=angles)
        if _are_mins_then_maxes(names, meanings):
            return layout(range(len(names)))
        raise _UnclearNames("do not name a min and a max on each axis" + (f": {fault}" if fault else ""))

    if set(forms) != {"point"}:  # but columns such as y1, x1 have been picked by hand
        by_axis = {axis: c for c, (role, axis, _) in enumerate(meanings) if role in _ROLES_ON_AN_AXIS}
        columns = [by_axis[axis] for axis in range(len(names)) if axis in by_axis]
        if not len(columns) == len(names) > 1:
            if _are_coordinates(names, meanings):
                return layout(range(len(names)))
            raise _UnclearNames("do not name one point" + (f": {fault}" if fault else ""))
    if len(names) == 3 and len(columns) == 2:
        (other,) = {0, 1, 2} - set(columns)
        role, axis, _ = meanings[other]
        if axis == 2 or (role, axis) == ("size", 1) or names[other].lower().startswith(_PERHAPS_Z):
            raise _UnclearNames(f"do not say whether {labels[other]} is a third axis")
    return layout(columns, order=tuple(sorted(range(len(columns)), key=columns.__getitem__)))


def _are_coordinates(names: list[str], meanings: list[_Meaning]) -> bool:
    """Whether position is the only reading. Of three columns, one might be an id."""
    in_place = all(role not in _ROLES_ON_AN_AXIS or axis == c for c, (role, axis, _) in enumerate(meanings))
    return in_place and (len(names) == 2 or (len(names) == 3 and _only_count(names)))


def _are_mins_then_maxes(names: list[str], meanings: list[_Meaning]) -> bool:
    """Whether position is the only reading. Of six columns, two might be an id and a score."""
    axes = len(names) // 2
    if len(names) not in (4, 6):
        return False
    if _only_count(names) and not any(role in _ROLES_ON_AN_AXIS for role, _, _ in meanings):
        return True
    in_place = all(
        not role or (axis == c % axes and role in ("side", "min" if c < axes else "max"))
        for c, (role, axis, _) in enumerate(meanings)
    )
    names = [name.lower() for name in names]
    gaps = [  # from tmin to tmax, for example
        names.index(twin) - c
        for c, name in enumerate(names)
        for low, high in _OPPOSITES
        if (twin := name.replace(low, high)) != name and twin in names
    ]
    # As in u0, v0, w0, u1, v1, w1, each name in the second half differs from its twin in the same way.
    changes = {_difference(low, high) for low, high in zip(names[:axes], names[axes:], strict=True)}
    return in_place and set(gaps) <= {axes} and (axes == 2 or len(changes) == 1)


def _difference(a: str, b: str) -> tuple[str, str]:
    """Two names without the start and the end that they share."""
    for _ in range(2):
        shared = len(commonprefix([a, b]))
        a, b = a[shared:][::-1], b[shared:][::-1]
    return a, b


def _only_count(names: list[str]) -> bool:
    """As a, b, c or pc1, pc2, pc3 do, and the blank names of numbered columns."""
    varying = [sorted(map(ord, letters)) for letters in zip(*names, strict=False) if len(set(letters)) > 1]
    is_series = len(varying) == 1 and varying[0] == list(range(varying[0][0], varying[0][0] + len(names)))
    return len(set(map(len, names))) == 1 and (is_series or not names[0])
