"""Cuts space into parts that will each get about as many shapes, judging by a sample of their boxes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

# Cuts whose loads differ by less than this factor are equally good, as far as a sample can tell.
_SAMPLING_ERROR = 1.1
_LARGEST = np.finfo(np.float64).max


class _Cut(NamedTuple):
    axis: int
    place: float  # the upper side begins here
    load: float  # the weight that each part will get, on the worse side
    crossing: float  # about what share of the boxes lie across it, which a sample is too small to count


def cut_space(boxes: Doubles, weights: Doubles, parts: int) -> Doubles:
    """A closed box for each part, such that every point, infinite ones too, is in exactly one.

    A part that no cut could give a share of the work has a row of NaNs. `weights` says how many shapes each
    box of the sample stands for.
    """
    axes = boxes.shape[1] // 2
    regions = np.full((parts, 2 * axes), np.nan)

    def divide(region: Doubles, inside: NDArray[np.intp], rows: range) -> None:
        middle = len(rows) // 2
        cut = (
            _best_cut(region, boxes[inside], weights[inside], middle, len(rows) - middle) if middle else None
        )
        if cut is None:
            regions[rows[0]] = region
            return
        lower, upper = region.copy(), region.copy()
        lower[axes + cut.axis] = np.nextafter(cut.place, -np.inf)
        upper[cut.axis] = cut.place
        divide(lower, inside[boxes[inside, cut.axis] < cut.place], rows[:middle])
        divide(upper, inside[boxes[inside, axes + cut.axis] >= cut.place], rows[middle:])

    with np.errstate(all="ignore"):  # infinite boxes have sizes and spreads of inf or NaN
        divide(np.repeat([-np.inf, np.inf], axes), np.arange(len(boxes)), range(parts))
    return regions


def _best_cut(region: Doubles, boxes: Doubles, weights: Doubles, below: int, above: int) -> _Cut | None:
    """For a region that is to have `below` parts on the lower side of the cut, and `above` on the upper."""
    if len(boxes) == 0:
        return None
    axes, share, total = len(region) // 2, below / (below + above), weights.sum()
    cuts = []
    for axis in range(axes):
        mins, maxes = boxes[:, axis], boxes[:, axes + axis]
        first_quarter, at_min, third_quarter = _quantiles(mins, weights, [0.25, share, 0.75])
        crossing = np.nan_to_num(np.median(maxes - mins) / (third_quarter - first_quarter), nan=np.inf)
        # A heap of equal boxes lies above the first place and below the second.
        for place in at_min, np.nextafter(_quantiles(maxes, weights, [share])[0], np.inf):
            lower, upper = weights[mins < place].sum(), weights[maxes >= place].sum()
            is_inside = max(region[axis], -_LARGEST) < place <= min(region[axes + axis], _LARGEST)
            if is_inside and max(lower, upper) < total:
                cuts.append(_Cut(axis, place, max(lower / below, upper / above), crossing))
    least = min((cut.load for cut in cuts), default=0)
    good = [cut for cut in cuts if cut.load <= least * _SAMPLING_ERROR]
    return min(good, key=lambda cut: (cut.crossing, cut.load), default=None)


def _quantiles(values: Doubles, weights: Doubles, shares: list[float]) -> Doubles:
    order = np.argsort(values, kind="stable")
    reached = np.cumsum(weights[order])
    rows: NDArray[np.intp] = order[np.searchsorted(reached, np.array(shares) * reached[-1])]
    return values[rows]
