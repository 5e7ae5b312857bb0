"""Neighbour lists against the double loop, matscipy, ASE and real structures."""

import re
from concurrent.futures import ThreadPoolExecutor

import ase.build
import ase.io
import ase.neighborlist
import matscipy.neighbours
import numpy as np
import pytest
import reference

import abut


def listed(atoms, cutoff, quantities="ijSDd", **options):
    options = {"full": True, **options}
    return abut.neighbors(
        atoms.positions, cutoff, cell=atoms.cell, periodic=atoms.pbc, quantities=quantities, **options
    )


def assert_same(found, expected):
    """Both are (i, j, S, D, d), in any order."""
    found, expected = (
        [each[np.lexsort([*arrays[2].T, arrays[1], arrays[0]])] for each in arrays]
        for arrays in (found, expected)
    )
    for ours, theirs in zip(found[:3], expected[:3], strict=True):
        assert np.array_equal(ours, theirs)
    for ours, theirs in zip(found[3:], expected[3:], strict=True):
        assert np.allclose(ours, theirs, rtol=0, atol=1e-10)


def random_atoms(seed):
    """A few to many atoms, some of them cells away, in a skewed cell with any axes open."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([1, 2, 5, 40, 300]))
    cell = (np.eye(3) + rng.uniform(-0.35, 0.35, (3, 3))) * rng.uniform(0.6, 1.6, (3, 1)) * 2.5 * n ** (1 / 3)
    places = rng.random((n, 3)) + rng.integers(-3, 4, (n, 3)) * (rng.random((n, 1)) < 0.2)
    return ase.Atoms(positions=places @ cell, cell=cell, pbc=rng.random(3) < 0.75), rng


@pytest.mark.parametrize("seed", range(25))
def test_random_cells_match_matscipy_and_ase(seed):
    atoms, rng = random_atoms(seed)
    for cutoff in rng.uniform(2, 5), rng.uniform(0.5, 2.5, len(atoms)):
        found = listed(atoms, cutoff)
        assert np.all(np.diff(found[0]) >= 0)
        assert_same(found, matscipy.neighbours.neighbour_list("ijSDd", atoms, cutoff))
        if len(atoms) < 100:  # ASE is slow
            assert_same(found, ase.neighborlist.neighbor_list("ijSDd", atoms, cutoff))

        i, j, shifts, vectors, distances = listed(atoms, cutoff, full=False)
        both_ways = zip((i, j, shifts, vectors, distances), (j, i, -shifts, -vectors, distances), strict=True)
        assert_same(found, [np.concatenate(halves) for halves in both_ways])


@pytest.mark.parametrize("periodic", [[True, True], [True, False], [False, False]])
def test_a_half_list_in_2d_matches_the_double_loop(periodic):
    points, cell = reference.random_boxes(80)[:, :2], np.array([[7, 0], [2.5, 6]])

    def meet(offset):  # 2.5 is many pairs' very distance, and they do not count
        return ((points - points[:, None] + offset) ** 2).sum(axis=2) < 2.5**2

    found = abut.neighbors(points, 2.5, cell=cell, periodic=periodic, quantities="ijS")
    assert sorted(np.column_stack(found).tolist()) == reference.image_pairs(
        meet, cell, periodic, 4, one_set=True
    )


def test_a_large_crystal_on_any_threads():
    atoms = ase.build.bulk("Cu", cubic=True).repeat(14)
    atoms.rattle(0.1, seed=1)
    found = listed(atoms, 4.0)
    assert_same(found, matscipy.neighbours.neighbour_list("ijSDd", atoms, 4.0))
    assert all(map(np.array_equal, found, listed(atoms, 4.0, threads=2)))


@pytest.mark.parametrize(
    ("name", "cutoff", "periodic", "pairs", "with_itself", "length"),
    [
        ("diamond", 4, True, 184, 24, 558.950148),
        ("carbon", 5, True, 131, 36, 511.683333),
        ("carbon", 5, [True, True, False], 99, 36, 376.302501),
        ("carbon", 5, [True, False, False], 26, 8, 91.115370),
        ("Cd2I4O12", 7, True, 550, 36, 2837.556926),
    ],
)
def test_real_structures(data, name, cutoff, periodic, pairs, with_itself, length):
    atoms = ase.io.read(data / f"{name}.xyz")
    atoms.pbc = periodic
    i, j, distances = listed(atoms, cutoff, "ijd", full=False)
    assert (len(i), np.sum(i == j), distances.sum()) == (pairs, with_itself, pytest.approx(length, abs=1e-6))
    assert_same(listed(atoms, cutoff), matscipy.neighbours.neighbour_list("ijSDd", atoms, float(cutoff)))
    assert_same(listed(atoms, cutoff), ase.neighborlist.neighbor_list("ijSDd", atoms, cutoff))


def test_a_molecule_has_no_cell():
    atoms = ase.build.molecule("C6H6")
    expected = ase.neighborlist.neighbor_list("ijSDd", atoms, 2.0)
    assert_same(listed(atoms, 2), expected)
    assert_same(abut.neighbors(atoms.positions, 2, quantities="ijSDd", full=True), expected)


def test_any_letters_in_any_order():
    points = np.array([[0, 0], [9, 9], [3, 4]], "f4")
    assert [each.tolist() for each in abut.neighbors(points, 6, quantities="djDd")] == [
        [5],
        [2],
        [[3, 4]],
        [5],
    ]
    assert [each.tolist() for each in abut.neighbors(points, [1, 0, 4.5])] == [[0], [2]]
    empty = abut.neighbors([], 1, cell=[1, 1, 1], quantities="iSDd")
    assert [(each.shape, each.dtype) for each in empty] == [
        ((0,), "i4"),
        ((0, 3), "i4"),
        ((0, 3), "f8"),
        ((0,), "f8"),
    ]


def test_threads_may_call_at_once():
    structures = [random_atoms(seed)[0] for seed in range(12)]
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda atoms: listed(atoms, 4.0), structures))
    for atoms, each in zip(structures, found, strict=True):
        assert all(map(np.array_equal, each, listed(atoms, 4.0)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": [[0, 0], [np.nan, 0]]}, "row 1 of points: nan is not finite"),
        ({"points": np.zeros((2, 4))}, "points must have shape (n, 2) or (n, 3)"),
        ({"cutoff": -1}, "cutoff (-1"),
        ({"cutoff": np.nan}, "cutoff"),
        ({"cutoff": [1, -1]}, "1"),
        ({"cutoff": [1, 1, 1]}, "cutoff must be one number or have shape (2,)"),
        ({"cutoff": {("H", "H"): 1}}, "is not a real number"),
        ({"quantities": "ijx"}, "quantities must be letters of 'ijSDd', not 'ijx'"),
        ({"cell": [1, 1, 1]}, "cell must be 2D here, not 3D"),
        ({"cell": np.ma.masked_equal([1, 2], 2)}, "row 1 of cell: a value is masked"),
        ({"cell": [[1, 1], [2, 2]]}, "cell"),
        ({"cell": [1e-6, 1e-6]}, "images"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        abut.neighbors(**{"points": [[0, 0], [1, 1]], "cutoff": 1, **options})
