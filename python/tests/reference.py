"""Seeded input, and every-pair-with-every-pair answers that share no code with the library."""

import itertools

import numpy as np


def random_boxes(n, dimensions=2, dtype=np.float64, seed=0):
    """Boxes on a grid of quarters, so that many only touch, and every float type holds them."""
    rng = np.random.default_rng(seed)
    half_width = round(2 * n ** (1 / dimensions))
    mins = rng.integers(-half_width, half_width, (n, dimensions))
    return (np.hstack([mins, mins + rng.integers(0, 8, (n, dimensions))]) / 4).astype(dtype)


def box_pairs(boxes, other=None, *, touching=True, margin=0.0):
    reaches = np.less_equal if touching else np.less
    low, high = np.split(boxes[:, None], 2, axis=2)
    other_low, other_high = np.hsplit(boxes if other is None else other, 2)
    meet = reaches(low - margin, other_high + margin) & reaches(other_low - margin, high + margin)
    return _true_pairs(meet.all(axis=2), one_set=other is None)


def sphere_pairs(centers, radii, *, touching=True, margin=0.0):
    reaches = np.less_equal if touching else np.less
    squared = ((centers[:, None] - centers) ** 2).sum(axis=2)
    return _true_pairs(reaches(squared, (radii[:, None] + radii + 2 * margin) ** 2), one_set=True)


def sphere_box_pairs(centers, radii, boxes):
    nearest = np.clip(centers[:, None], *np.hsplit(boxes, 2))
    return _true_pairs(((nearest - centers[:, None]) ** 2).sum(axis=2) <= radii[:, None] ** 2, one_set=False)


def _true_pairs(matrix, *, one_set):
    return np.argwhere(np.triu(matrix, 1) if one_set else matrix).tolist()


def image_pairs(meet, cell, periodic, reach, *, one_set):
    """Rows of (i, j, *shift), for shifts of up to `reach` cells. `meet(offset)` is a matrix of which pair."""
    found = []
    for shift in itertools.product(*(range(-reach, reach + 1) if each else [0] for each in periodic)):
        for i, j in np.argwhere(meet(np.dot(shift, cell))).tolist():
            if not one_set or i < j or (i == j and shift > (0,) * len(shift)):
                found.append([i, j, *shift])
    return sorted(found)
