"""Writes the licences of the code that the wheel carries, as python/NOTICE lists it.

Usage: collect_licenses.py DESTINATION NANOBIND_DIRECTORY
"""

import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path


def license_in(distribution: str, file_name: str) -> str:
    for file in metadata.files(distribution) or []:
        if file.name == file_name:
            return file.read_text(encoding="utf-8")
    raise FileNotFoundError(f"{distribution} has no {file_name}")


def first_comment(source: Path) -> str:
    comment = source.read_text(encoding="utf-8").partition("*/")[0]
    return "\n".join(line.lstrip("/* ") for line in comment.splitlines()).strip() + "\n"


def main(destination: Path, nanobind: Path) -> None:
    readers: dict[str, Callable[[], str]] = {
        # Highway installs no licence file. `packaging`, which the build backend needs, has the same text.
        "Highway.txt": lambda: license_in("packaging", "LICENSE.APACHE"),
        "nanobind.txt": lambda: license_in("nanobind", "LICENSE"),
        "robin-map.txt": lambda: first_comment(nanobind / "ext/robin_map/include/tsl/robin_map.h"),
    }
    destination.mkdir(parents=True, exist_ok=True)
    for name, read in readers.items():
        try:
            (destination / name).write_text(read(), encoding="utf-8")
        except (FileNotFoundError, metadata.PackageNotFoundError) as error:
            # Some distributions strip these files, which must not stop a user's own install.
            print(f"warning: add the licence {name} before you share this wheel: {error}", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
