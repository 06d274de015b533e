"""Bots in processes of their own, forked from a warmed parent so that a start costs little."""

import asyncio
import multiprocessing
import os
import resource
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

_WARMED = "benchmarks.faults.warmed"
FORKS = multiprocessing.get_context("forkserver")


def use_cookbook(data_dir: Path) -> None:
    """Once, before the first start."""
    for name in [name for name in os.environ if name.startswith("PANTRYBOT_")]:
        del os.environ[name]
    os.environ["PANTRYBOT_DATA_DIR"] = str(data_dir)
    FORKS.set_forkserver_preload([_WARMED, __name__])
    # The first start blocks until the parent has loaded.
    first = FORKS.Process()
    first.start()
    first.join()


def forbid_writes(pid: int, is_forbidden: bool = True) -> None:
    """Every write to a file then fails in that process, as on a full disk."""
    with suppress(ProcessLookupError):
        _, ceiling = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0 if is_forbidden else ceiling, ceiling))


def _enter(output, function: str, *arguments) -> None:
    for stream in (1, 2):
        os.dup2(output.fileno(), stream)
    resolve_name(function)(*arguments)


class Process:
    """Can be started again and again. `log` has all that it has printed."""

    def __init__(self, *arguments, function: str = f"{_WARMED}:run") -> None:
        self._arguments = (function, *arguments)
        self.log, self._process = bytearray(), None

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_alive(self) -> bool:
        return bool(self._process and self._process.is_alive())

    async def start(self) -> None:
        ours, theirs = FORKS.Pipe(duplex=False)
        self._process = FORKS.Process(target=_enter, args=(theirs, *self._arguments))
        self._process.start()
        theirs.close()
        loop = asyncio.get_running_loop()

        def read() -> None:
            self.log += (printed := os.read(ours.fileno(), 2**16))
            if not printed:
                loop.remove_reader(ours)
                ours.close()

        loop.add_reader(ours, read)

    async def kill(self) -> None:
        if self.is_alive:
            self._process.kill()
            await self._end()

    async def stop(self) -> int:
        self._process.terminate()
        return await self._end()

    async def _end(self) -> int:
        while self.is_alive:  # noqa: ASYNC110 - joining would block
            await asyncio.sleep(0.005)
        return self._process.exitcode
