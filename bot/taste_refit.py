"""Keeps the crowd's model fresh. One replica fits it, and all read it from the store."""

import asyncio
import logging
import os
import pickle
import sys
from array import array
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import numpy as np

from bot.cookbook import Cookbook
from bot.documents import Document, Documents, NewerFormatError, decode
from bot.faults import log_fault
from bot.state import kitchen_key
from bot.store import Key, StoreError
from bot.taste_verdicts import Opinions, verdicts_of
from search.index.identity import parse_id
from search.recommend import refit
from search.recommend.crowd import LEAST_LIKERS, Crowd
from search.recommend.refit import Verdicts
from search.recommend.taste import job_for

log = logging.getLogger(__name__)

QUEUE, TIMER = "taste", "refit"
# Changes are gathered until the clock is a multiple of this, so none puts off another's refit.
PERIOD_SECONDS = 600
# After this long, another replica takes over from one that died.
LEASE_SECONDS = 1800
_KITCHENS_AT_ONCE = 100
# The stamp is small, so a reply can afford to ask whether the model has changed.
MODEL, STAMP = Key("model:taste", "crowd"), Key("model:taste", "stamp")


class Fitted(Document):
    # When the ratings were read.
    at: float = 0
    model: bytes = b""


class Refitter:
    def __init__(
        self, documents: Documents, cookbook: Cookbook, clock: Callable[[], float]
    ) -> None:
        self._documents, self._cookbook, self._clock = documents, cookbook, clock
        self._running: asyncio.Task[None] | None = None
        self._loading = asyncio.Lock()
        self._crowd: Crowd | None = None
        self._stamp = 0.0

    async def crowd(self) -> Crowd | None:
        """The latest model; None until enough people like the same recipes."""
        stamp = (await self._documents.read(STAMP, Fitted)).at
        async with self._loading:
            if stamp != self._stamp:
                [raw] = await self._documents.store.read([MODEL])
                self._crowd, self._stamp = await asyncio.to_thread(_loaded, raw), stamp
        return self._crowd

    async def note_change(self) -> None:
        """Someone has rated, cooked or saved something, or is forgotten."""
        # Or the new time would replace one that is already due.
        await self.start_if_due()
        due = (self._clock() // PERIOD_SECONDS + 1) * PERIOD_SECONDS
        await self._documents.store.set_timer(QUEUE, TIMER, due)

    async def start_if_due(self) -> None:
        if self._running and not self._running.done():
            return
        now = self._clock()
        if await self._documents.store.claim_timers(QUEUE, now, now + LEASE_SECONDS, 1):
            self._running = asyncio.create_task(self._run(now))

    async def finish(self) -> None:
        """Waits for a refit that is under way."""
        if self._running:
            await self._running

    async def close(self) -> None:
        """Leaves an unfinished refit to the next start, or to another replica."""
        if self._running and self._running.cancel():
            await asyncio.wait([self._running])
            with suppress(StoreError):
                await self._documents.store.set_timer(QUEUE, TIMER, self._clock())

    async def _run(self, started: float) -> None:
        try:
            model = await self._fitted(await self._everyones_verdicts())
            await self._publish(MODEL, Fitted(started, model) if model else Fitted(), started)
            await self._publish(STAMP, Fitted(started) if model else Fitted(), started)
            await self._documents.store.end_timer(QUEUE, TIMER, started + LEASE_SECONDS)
        except (StoreError, NewerFormatError, OSError) as error:
            log.warning("Tastes were not refitted, and will be tried again: %r", error)
        except Exception as error:
            log_fault(error)

    async def _publish(self, key: Key, new: Fitted, started: float) -> None:
        def replace(old: Fitted) -> None:
            # A slow fit must not bring back someone whom a later one has left out.
            if old.at <= started:
                old.at, old.model = new.at, new.model

        await self._documents.update(key, Fitted, replace)

    async def _everyones_verdicts(self) -> Verdicts:
        people, recipes, values = array("q"), array("Q"), array("f")
        person = 0
        async for raw in self._kitchens():
            verdicts = verdicts_of(decode(raw, Opinions))
            people.extend([person] * len(verdicts))
            recipes.extend([parse_id(recipe) or 0 for recipe in verdicts])
            values.extend(verdicts.values())
            person += bool(verdicts)
            # A reply waits for one kitchen at most.
            await asyncio.sleep(0)
        return Verdicts(np.asarray(people), np.asarray(recipes), np.asarray(values))

    async def _kitchens(self) -> AsyncIterator[bytes | None]:
        """People's, not groups'."""
        store, keys = self._documents.store, []
        async for key in store.keys():
            if key.owner.startswith("user:") and key == kitchen_key(key.owner):
                keys.append(key)
            await asyncio.sleep(0)
        keys.sort()
        for at in range(0, len(keys), _KITCHENS_AT_ONCE):
            for raw in await store.read(keys[at : at + _KITCHENS_AT_ONCE]):
                yield raw

    async def _fitted(self, verdicts: Verdicts) -> bytes:
        """In a process of its own: validation holds the GIL, and `implicit` is large."""
        index = self._cookbook.index

        def pickled_job() -> bytes:
            has_overlap = len(verdicts.most_liked(1, LEAST_LIKERS)[0])
            return pickle.dumps(job_for(index, verdicts)) if has_overlap and index.size else b""

        if not (job := await asyncio.to_thread(pickled_job)):
            return b""
        pipe = asyncio.subprocess.PIPE
        settings = {k: v for k, v in os.environ.items() if not k.startswith("PANTRYBOT_")}
        settings |= {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        worker = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", refit.__name__,
            stdin=pipe, stdout=pipe, stderr=pipe, env=settings,
        )  # fmt: skip
        try:
            model, complaint = await worker.communicate(job)
        finally:
            if worker.returncode is None:
                with suppress(ProcessLookupError):
                    worker.kill()
                await worker.wait()
        if worker.returncode:
            cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            raise OSError(f"the worker ended with status {worker.returncode}. {cause}")
        return model


def _loaded(raw: bytes | None) -> Crowd | None:
    model = decode(raw, Fitted).model
    return Crowd.from_bytes(model) if model else None
