"""Copies shared libraries next to an ELF extension module, under private names.

Usage: bundle_libraries.py MODULE [LIBRARY...], where each library's file name is its soname.

A process loads one library of each name. Under its own name, our Highway could be swapped with the one that
another package loads (GDAL's, say), and Highway's releases share a soname without sharing an interface. The
private name has the length of the old one, so no offset in a file changes, and no tool is needed.
"""

import sys
from pathlib import Path


def private_name(soname: str) -> str:
    """libhwy.so.1 becomes abthwy.so.1."""
    return "abt" + soname[len("lib") :]


def renamed(binary: bytes, sonames: list[str]) -> bytes:
    for soname in sonames:
        binary = binary.replace(f"\0{soname}\0".encode(), f"\0{private_name(soname)}\0".encode())
    return binary


def main(module: Path, *libraries: Path) -> None:
    sonames = [library.name for library in libraries]
    module.write_bytes(renamed(module.read_bytes(), sonames))
    for library in libraries:
        module.with_name(private_name(library.name)).write_bytes(renamed(library.read_bytes(), sonames))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
