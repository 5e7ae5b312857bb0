"""Condenses a whole run of abut-bench into the manual's tables, which it writes into the same folder."""

import argparse
import math
import statistics
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from tables import PEERS, Row, Table, number, read, unique

Run = Callable[[str], Table]  # gives the table of that name
Lines = Iterator[Sequence[str]]  # the headings, and then the rows

QUERIES = {
    "box": "What is in a box",
    "ray": "A ray's closest hit",
    "any-hit": "Whether a ray hits anything",
    "nearest-1": "The nearest one",
    "nearest-8": "The nearest eight",
    "build": "Building, for each point",
    "build-again": "The same, with the same points each time",
}


def figure(value: float, unit: str = "") -> str:
    """Two significant digits, since a run repeats no better than that."""
    if not math.isfinite(value):
        return "-"
    decimals = 1 - math.floor(math.log10(float(f"{value:.2g}"))) if value > 0 else 0
    return f"{round(value, decimals):,.{max(decimals, 0)}f}{unit}"


def ratio(value: float) -> str:
    return figure(value, "x")


def count(row: Row, column: str) -> str:
    return f"{int(row[column]):,}"


def mean(values: Iterable[float]) -> float:
    measured = [value for value in values if not math.isnan(value)]
    return statistics.geometric_mean(measured) if measured else math.nan


def mean_of(rows: Table, column: str) -> float:
    return mean(number(row, column) for row in rows)


def where(table: Table, column: str, value: str) -> Table:
    return [row for row in table if row[column] == value]


def of_dimension(table: Table, dimension: int) -> Table:
    return [row for row in table if f"-{dimension}d-" in row["case"]]


def size_of(row: Row) -> str:
    """The `100k` of `uniform-3d-100k`, spelled out."""
    return f"{int(row['case'].rsplit('-', 1)[1].replace('k', '000').replace('m', '000000')):,}"


def lead(row: Row, column: str, suffix: str = "") -> str:
    """abut's lead, and the library that it is over."""
    times = {peer: number(row, peer + suffix) for peer in PEERS if row.get(peer + suffix)}
    return f"{ratio(number(row, column))} {min(times, key=times.__getitem__)}" if times else "-"


def markdown(lines: Lines) -> str:
    headings, *rows = lines
    is_figure = [all(row[c][0] in "-*0123456789" for row in rows) for c in range(len(headings))]
    rule = ["--:" if right else "---" for right in is_figure]
    return "".join(f"| {' | '.join(line)} |\n" for line in (headings, rule, *rows))


def headline(run: Run) -> str:
    best = run("headline")[-1]
    text = (
        f"Against whichever of those libraries is fastest in each of {best['cases']} cases, abut is "
        f"**{figure(number(best, 'find mean'))} times as fast at finding pairs** and "
        f"**{figure(number(best, 'step mean'))} times as fast at stepping a world**, as a geometric mean on "
        f"one core. Its smallest leads are {figure(number(best, 'find least'))} and "
        f"{figure(number(best, 'step least'))} times."
    )
    return textwrap.fill(text, 125) + "\n"


def pairs(run: Run) -> Lines:
    yield "Case", "Pairs", "Find, ms", "Lead", "Step, ms", "Lead"
    for find, step in zip(run("peers-find"), run("peers-step"), strict=True):
        times = [(figure(number(row, "abut")), lead(row, "lead over the best")) for row in (find, step)]
        yield f"`{find['case']}`", count(find, "pairs"), *times[0], *times[1]


def files(run: Run) -> Lines:
    yield "File", "Pairs", "Find, ms", "Lead"
    for row in run("peers-files"):
        time = figure(number(row, "abut"))
        yield f"`{row['case']}`", count(row, "pairs"), time, lead(row, "lead over the best")


def frames(run: Run) -> Lines:
    yield "Case", "Objects", "In each frame", "2D, ms", "Slowest", "Lead", "3D, ms", "Slowest", "Lead"
    for case, *rows in zip(run("frames-cases"), run("frames-2d"), run("frames-3d"), strict=True):
        line = [f"`{case['case']}`", count(case, "objects"), case["in each frame"]]
        for row in rows:
            line += [figure(number(row, f"World {frame}")) for frame in ("mean", "slowest")]
            line.append(lead(row, "lead in the mean", " mean"))
        yield line


def queries(run: Run) -> Lines:
    yield "Query", "`World`, ns", "Lead"
    for row in run("queries-summary"):
        yield QUERIES[row["query"]], figure(number(row, "World ns")), ratio(number(row, "lead over the best"))
    casts = run("casts")
    time = figure(mean_of(casts, "raycast_each"))
    yield "`raycast_each` to the closest of your own segments", time, ratio(mean_of(casts, "lead"))


def tree(run: Run) -> Lines:
    sizes = unique(size_of(row) for row in run("tree-rays"))
    yield "Nanoseconds, and the lead", "Against", *(f"{size} shapes" for size in sizes)
    for table, peer in ((run("tree-rays"), "Embree"), (run("tree-points"), "nanoflann")):
        for query in unique(row["query"] for row in table):
            groups = [[r for r in where(table, "query", query) if size_of(r) == size] for size in sizes]
            times = [(mean_of(rows, "Tree"), mean_of(rows, "Tree's lead")) for rows in groups]
            yield QUERIES[query], peer, *(f"{figure(time)} ({ratio(gain)})" for time, gain in times)


def tree_uses(run: Run) -> Lines:
    yield "Using", "Instead of", "Gains"
    asked = [row for row in run("tree-rays") + run("tree-points") if "build" not in row["query"]]
    yield "A `Tree`", "A `World` at rest", ratio(mean_of(asked, "World") / mean_of(asked, "Tree"))
    for row in run("tree-culling"):
        gain = number(row, "plain loop") / number(row, "Tree")
        yield f"A `Tree`, to cull {size_of(row)} boxes by a frustum", "A plain loop", ratio(gain)
    batches = run("tree-batches")
    trees = [row | {"case": row["case"].rsplit("/", 1)[0]} for row in batches]
    for case in unique(row["case"] for row in trees):
        rows = where(trees, "case", case)
        yield (
            f"A `_many` call, among {size_of(rows[0])} boxes",
            "Single queries",
            ratio(mean_of(rows, "gain")),
        )


def memory(run: Run) -> Lines:
    def line(name: str, rows: Table, column: str) -> Sequence[str]:
        return name, *(figure(number(of_dimension(rows, d)[-1], column)) for d in (2, 3))

    finder, trees, worlds = run("growth"), run("tree-build"), run("frames-memory")
    levels = [row for row in worlds if row["case"].startswith("level")]
    yield "Bytes for each box", "2D", "3D"
    yield line("A `PairFinder` in `find`, beside 8 bytes for each pair", finder, "find bytes a box")
    yield line("A `PairFinder` in `count`", finder, "count bytes a box")
    yield line("A `Tree`", trees, "bytes a box")
    yield line("A `Tree`, while it is built", trees, "peak bytes a box")
    yield line("A `World` in which one object in a hundred moves", levels, "bytes an object")
    yield line("A `World` in which all move", [row for row in worlds if row not in levels], "bytes an object")


def growth(run: Run) -> Lines:
    yield "Time for each box", *(count(row, "boxes") for row in of_dimension(run("growth"), 2))
    for dimension in (2, 3):
        times = [number(row, "ns a box") for row in of_dimension(run("growth"), dimension)]
        yield f"{dimension}D", *(ratio(time / times[len(times) // 2]) for time in times)


def features(run: Run) -> Lines:
    def line(name: str, rival: str, rows: Table, column: str) -> Sequence[str]:
        return name, rival, *(ratio(mean_of(of_dimension(rows, d), column)) for d in (2, 3))

    yield "Using", "Instead of", "Time, 2D", "Time, 3D"
    yield line("`double` boxes", "`float` boxes", run("growth-shapes"), "double against float")
    yield line("Spheres", "Boxes of that volume", run("growth-shapes"), "spheres against float")
    widest, *narrower = unique(row["instruction set"] for row in run("growth-simd"))
    for name in narrower:
        rows = where(run("growth-simd"), "instruction set", name)
        yield line("No SIMD" if name in ("SCALAR", "EMU128") else name, widest, rows, "against the widest")

    strewn = [row for row in run("periodic") if "unwrapped" in row["shapes"]]
    inside = [row for row in run("periodic") if row not in strewn]
    yield line("A periodic cell", "Open space", inside, "against open")
    yield line("A periodic cell, with positions strewn over many cells", "Open space", strewn, "against open")
    for scene, how_many in (("spaced", "few"), ("uniform", "most")):
        rows = [row for row in run("impacts") if row["case"].startswith(scene)]
        name = f"`find_impacts`, where {how_many} pairs start overlapped"
        yield line(name, "`find` on boxes around the paths", rows, "against find")
    churn = [
        row | {"cost": str(number(row, "abut ms") / number(row, "without churn ms"))} for row in run("churn")
    ]
    yield line("A step that replaces a tenth of the objects", "A step that only moves them", churn, "cost")
    yield line("`abut pairs --count` on a CSV of a million boxes", "`wc -w`", run("cli"), "against wc")


def bullet(run: Run) -> Lines:
    yield "Scene", "Objects", "Broad phase, ms", "Lead", "Whole step, ms", "Lead"
    for case in unique(row["case"] for row in run("bullet")):
        rows = where(run("bullet"), "case", case)
        times = [(figure(number(row, "abut mean")), ratio(number(row, "lead in the mean"))) for row in rows]
        yield f"`{case}`", count(rows[0], "objects"), *times[0], *times[1]


def small_game(run: Run) -> Lines:
    table = run("small-game-summary")
    yield "Screen", "Method", *(f"{size} sprites" for size in unique(count(row, "sprites") for row in table))
    for layout, screen in (("fixed-screen", "Fixed"), ("constant-density", "Growing")):
        for method in ("brute-force", "spatial-hash", "auto"):
            rows = where(table, "layout", layout)
            gains = [ratio(number(row, "double loop") / number(row, method)) for row in rows]
            yield screen, enumerator(method), *gains


def enumerator(method: str) -> str:
    return method if " " in method else f"`{'automatic' if method == 'auto' else method.replace('-', '_')}`"


def methods(run: Run) -> Lines:
    table = run("methods")
    cases = unique(row["case"] for row in table)
    parts = [case.split("-") for case in cases]
    yield "Method", *(f"`{scene}` {dimension.upper()}" for scene, dimension, _ in parts)
    least = {case: min(number(row, "ms") for row in where(table, "case", case)) for case in cases}
    for method in unique(row["method"] for row in table):
        times = [(number(row, "ms"), least[row["case"]]) for row in where(table, "method", method)]
        yield enumerator(method), *(f"**{figure(ms)}**" if ms == best else figure(ms) for ms, best in times)


def losses(run: Run) -> Lines:
    """The cases that a World lost. The other tables show its queries only as means."""
    yield "Query of a `World`", "Case", "Lead"
    for row in run("queries"):
        if number(row, "lead over the best") < 1:
            yield QUERIES[row["query"]], f"`{row['case']}`", lead(row, "lead over the best")
    for name, peer in (("tree-rays", "Embree"), ("tree-points", "nanoflann")):
        for row in run(name):
            if (gain := number(row, "World's lead")) < 1:
                yield QUERIES[row["query"]], f"`{row['case'].split('/')[1]}`", f"{ratio(gain)} {peer}"


TABLES = [
    *(pairs, files, frames, queries, tree, tree_uses, memory),
    *(growth, features, bullet, small_game, methods, losses),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="abut-bench's output")
    folder: Path = parser.parse_args().folder

    def run(name: str) -> Table:
        if not (path := folder / f"{name}.csv").exists():
            parser.error(f"{path} is missing: the manual needs every suite, from one run")
        return read(path)

    (folder / "summary-headline.md").write_text(headline(run))
    for table in TABLES:
        (folder / f"summary-{table.__name__.replace('_', '-')}.md").write_text(markdown(table(run)))


if __name__ == "__main__":
    main()
