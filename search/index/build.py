"""Derives a source's searchable form from its stored recipes, on all cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path

from search.foods.coverage import Reach
from search.index.columns import Chunk, Deriver
from search.index.identity import Ids
from search.index.labelling import Knowledge
from search.index.segment import assemble, save_arrays
from search.index.shelf import Shelf
from search.index.titles import TitleWriter
from search.labels.profile import Analyst

TITLES = "titles"
_BLOCKS_PER_CHUNK = 128
# Starting a worker takes about as long as this many chunks.
_CHUNKS_WORTH_A_WORKER = 2
# Each holds its own lexicon and caches, so this bounds a build's memory.
_MOST_WORKERS = 8


def derive(
    shelf: Path,
    ids: Ids,
    folder: Path,
    analyst: Analyst,
    knowledge: Knowledge,
    advance: Callable[[int], object],
) -> None:
    with _as_os_error():
        titles = TitleWriter(folder / TITLES)
    chunks = []
    with closing(_chunks(shelf, analyst, knowledge)) as derived:
        for chunk in derived:
            with _as_os_error():
                titles.add(chunk.texts)
            chunks.append(chunk._replace(texts=[]))
            advance(len(chunk.rows))
    with _as_os_error():
        titles.close()
    save_arrays(folder, assemble(chunks, ids, Reach(analyst.lexicon)))


@contextmanager
def _as_os_error() -> Iterator[None]:
    """tantivy reports a full disk as a ValueError."""
    try:
        yield
    except ValueError as error:
        raise OSError(str(error)) from error


def _chunks(folder: Path, analyst: Analyst, knowledge: Knowledge) -> Generator[Chunk]:
    shelf = Shelf(folder)
    blocks = range(shelf.block_count)
    parts = [blocks[at : at + _BLOCKS_PER_CHUNK] for at in blocks[::_BLOCKS_PER_CHUNK]]
    workers = min(os.cpu_count() or 1, len(parts) // _CHUNKS_WORTH_A_WORKER, _MOST_WORKERS)
    if workers < 2:
        deriver = Deriver(analyst)
        yield from (deriver.chunk(shelf.read(part)) for part in parts)
        return
    # Forking a process that has threads, as a running bot does, can deadlock.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from pool.map(partial(_work, folder, knowledge, analyst.version), parts)
    except BrokenExecutor as error:
        raise OSError("an indexing process was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leaves Ctrl-C to the parent, and ends with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The caches hold no cycles, and walking them at the usual rate takes a tenth of the time.
    gc.set_threshold(100_000)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@cache
def _worker_deriver(knowledge: Knowledge, version: str) -> Deriver:
    analyst = knowledge.analyst()
    if analyst.version != version:
        names = f"{knowledge.own_foods.name} or {knowledge.own_anchors.name}"
        raise OSError(f"{names} changed during the build; run the command again")
    return Deriver(analyst)


def _work(shelf: Path, knowledge: Knowledge, version: str, blocks: range) -> Chunk:
    return _worker_deriver(knowledge, version).chunk(Shelf(shelf).read(blocks))
