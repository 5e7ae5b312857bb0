"""Iteration in chunks: its order, its memory, and leaving early."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import reference

import abut

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def output_of(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("size", [1, 7, 190, 191, 10**30])
def test_chunks_are_full_and_in_order(size):
    boxes = np.zeros((20, 4))  # 190 pairs
    *full, last = abut.iter_pairs(boxes, chunk_size=size)
    assert all(len(chunk) == size for chunk in full)
    assert 0 < len(last) <= size
    assert np.array_equal(np.concatenate([*full, last]), abut.find_pairs(boxes))


def test_no_pairs_are_no_chunks():
    assert list(abut.iter_pairs([])) == []


def test_bad_input_raises_before_the_first_chunk_is_asked_for():
    with pytest.raises(ValueError, match="row 1 of boxes"):
        abut.iter_pairs([[0, 0, 1, 1], [np.nan, 0, 1, 1]])
    with pytest.raises(ValueError, match=r"chunk_size \(0\) must be 1 or more"):
        abut.iter_pairs([], chunk_size=0)


def test_the_boxes_may_change_meanwhile():
    boxes = reference.random_boxes(20_000)
    expected = abut.find_pairs(boxes)
    chunks = abut.iter_pairs(boxes, chunk_size=1000)
    boxes[:] = np.nan
    assert np.array_equal(np.concatenate(list(chunks)), expected)


@on_linux
def test_an_abandoned_search_leaves_no_thread():
    def threads():
        return len(list(Path("/proc/self/task").iterdir()))

    before = threads()
    for _ in range(20):
        unread, closed, dropped = (abut.iter_pairs(np.zeros((3000, 4)), chunk_size=10) for _ in range(3))
        assert len(next(closed)) == len(next(dropped)) == 10
        closed.close()
        del unread, dropped
    assert threads() <= before + 3  # the kernel may still list the last ones that were joined


@on_linux
@pytest.mark.parametrize("threads", [1, 2])
def test_memory_does_not_grow_with_the_pairs(threads):
    pairs, grown_kib = output_of(f"""
import abut, numpy as np, pathlib, re
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
before = peak()
print(sum(len(chunk) for chunk in abut.iter_pairs(np.zeros((10_000, 4)), threads={threads})), peak() - before)
""").split()
    assert int(pairs) == 49_995_000  # 800 MB in one array
    assert int(grown_kib) < 50_000


def test_the_interpreter_exits_with_a_search_half_read():
    program = (
        "import abut; chunks = abut.iter_pairs([[0, 0, 1, 1]] * 999, chunk_size=5); print(len(next(chunks)))"
    )
    assert output_of(program) == "5\n"


@on_linux
@pytest.mark.parametrize("threads", [1, 2])
def test_after_a_fork_both_sides_may_read_on_or_leave(threads):
    program = f"""
import abut, numpy as np, os, signal, warnings
warnings.simplefilter("ignore")  # about forking with threads
boxes = np.zeros((1500, 4))
read, left = (abut.iter_pairs(boxes, chunk_size=1000, threads={threads}) for _ in range(2))
chunks = [next(read) for _ in range(3)]
if os.fork():
    print(os.wait()[1])
signal.alarm(60)
left.close()
print(np.array_equal(np.concatenate([*chunks, *read]), abut.find_pairs(boxes)))
"""
    assert output_of(program).split() == ["True", "0", "True"]
