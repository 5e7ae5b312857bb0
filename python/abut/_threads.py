from abut._numbers import as_count

_MAX_UNSIGNED = 2**32 - 1


def thread_count(threads: int) -> int:
    """The library's `threads`. Both 0, as in C++, and -1, as in SciPy, ask for every core."""
    if type(threads) is int and threads == 1:
        return 1
    return min(max(as_count(threads, "threads", -1), 0), _MAX_UNSIGNED)
