import os

from abut._numbers import as_count


def thread_count(threads: int) -> int:
    """How many threads to use. Both 0, as in C++, and -1, as in SciPy, ask for every core."""
    if type(threads) is int and threads == 1:
        return 1
    wanted = as_count(threads, "threads", -1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(wanted, cores) if wanted > 0 else cores
