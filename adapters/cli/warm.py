"""Compiles the search kernels into numba's cache at set-up, so that the first reply is quick."""

from pathlib import Path
from tempfile import TemporaryDirectory

from search.index.library import Library

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        Library(Path(folder)).open().warm_up()
