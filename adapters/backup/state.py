"""The store's documents, out to a backup and back. Only the Store protocol is used."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import msgspec

from adapters.backup import archive
from adapters.backup.errors import BackupError
from adapters.backup.timers import set_timers
from bot.documents import Document, NewerFormatError, decode
from bot.state import Access
from bot.store import Key, Store

Batch = list[tuple[Key, bytes]]

# These expire, and the bot does without them. A restored copy would never expire.
_CACHES = frozenset({"live", "pace", "probe", "progress"})
_ACCESS = "access"
_KEYS_AT_ONCE = 100


def is_cache(key: Key) -> bool:
    return key.name.partition(":")[0] in _CACHES


async def save(store: Store, writer: archive.Writer) -> int:
    """Returns how many documents it wrote. Each is as it stood at some moment of the backup."""
    seen: set[Key] = set()
    count = 0
    # Twice, as a group that becomes a supergroup meanwhile moves to a key not yet listed.
    for _ in range(2):
        async for batch in _batches(store, seen):
            writer.add(f"{archive.STATE}/{writer.members}", msgspec.msgpack.encode(batch))
            count += len(batch)
    return count


async def _batches(store: Store, seen: set[Key]) -> AsyncIterator[Batch]:
    listing = store.keys()
    keys = [key async for key in listing if not is_cache(key) and key not in seen]
    seen.update(keys)
    for at in range(0, len(keys), _KEYS_AT_ONCE):
        some = keys[at : at + _KEYS_AT_ONCE]
        yield [(key, raw) for key, raw in zip(some, await store.read(some), strict=True) if raw]


def is_newer(raw: bytes | None) -> bool:
    try:
        decode(raw, Document)
    except NewerFormatError:
        return True
    except msgspec.MsgspecError:
        pass
    return False


class SavedState:
    """The documents of an unpacked backup."""

    def __init__(self, folder: Path) -> None:
        self._paths = sorted((folder / archive.STATE).glob("*"))
        self.count = 0
        for batch in self._batches():
            if any(is_newer(raw) for _, raw in batch):
                raise archive.newer()
            self.count += len(batch)

    def _batches(self) -> Iterator[Batch]:
        for path in self._paths:
            try:
                yield msgspec.msgpack.decode(path.read_bytes(), type=Batch)
            except msgspec.MsgspecError as error:
                raise archive.damaged(error) from error

    async def require_room(self, store: Store, is_resuming: bool) -> None:
        """An interrupted restore may have left some of these very documents, and no others."""
        held: dict[Key, int] = {}
        async for batch in _batches(store, set()):
            held |= {key: hash(raw) for key, raw in batch if not _is_unclaimed(key, raw)}
            if held and not is_resuming:
                break
        for batch in self._batches() if is_resuming else ():
            for key, raw in batch:
                if held.get(key) == hash(raw):
                    del held[key]
        if held:
            raise BackupError(
                "The store is not empty. Nothing was changed. Restore into a new data folder or "
                "an empty Redis database, or add `--only recipes` to keep this store."
            )

    async def restore(self, store: Store, now: float) -> None:
        # Last, so that a private bot that is already running admits nobody to half of the data.
        access: Batch = []
        for batch in self._batches():
            access += [each for each in batch if each[0].name == _ACCESS]
            await _put_all(store, [each for each in batch if each[0].name != _ACCESS])
        await _put_all(store, access)
        for batch in self._batches():
            await set_timers(store, batch, now)


def _is_unclaimed(key: Key, raw: bytes) -> bool:
    """All that a first start stores."""
    try:
        return key.name == _ACCESS and (it := decode(raw, Access)) == Access(
            claim_code=it.claim_code
        )
    except NewerFormatError, msgspec.MsgspecError:
        return False


async def _put_all(store: Store, batch: Batch) -> None:
    puts = (_put(store, key, raw) for key, raw in batch)
    for failure in filter(None, await asyncio.gather(*puts, return_exceptions=True)):
        raise failure


async def _put(store: Store, key: Key, raw: bytes) -> None:
    old = None
    while old != raw and not await store.swap(key, old, raw):
        [old] = await store.read([key])
        if old and old != raw and not _is_unclaimed(key, old):
            raise BackupError(
                "Someone used the bot during the restore, which stopped rather than overwrite "
                "their data. Stop the bot, and restore into an empty store."
            )
