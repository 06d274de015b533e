"""The kept data folders, and ways to look at what a folder and a store hold."""

import asyncio
import json
from pathlib import Path

from adapters.storage.redis import RedisStore
from adapters.storage.sqlite import SqliteStore

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
FIRST = FORMATS[0]
BACKUP = FIRST / "backup.tar.gz"
NEWER_DOCUMENT = b'{"format":99,"data":{"pantry":7}}'


def expected(folder=FIRST):
    return json.loads((folder / "expected.json").read_text())


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def documents_in(store):
    keys = [key async for key in store.keys()]  # noqa: SIM118 - not a dict
    return dict(zip(keys, await store.read(keys), strict=True))


def using(place, work):
    """Runs `work` on the store at a Redis address, or in a data folder."""

    async def run():
        if isinstance(place, Path):
            place.mkdir(exist_ok=True)
            store = await SqliteStore.open(place / "state.sqlite3")
        else:
            store = await RedisStore.open(place)
        try:
            return await work(store)
        finally:
            await store.close()

    return asyncio.run(run())
