"""Typed, versioned documents over a Store."""

import asyncio
from collections.abc import Callable, Sequence
from weakref import WeakValueDictionary

import msgspec

from bot.store import Key, Store

FORMAT = 1


class NewerFormatError(Exception):
    """A later release wrote this document, so writing it back could lose part of it."""


class Document(msgspec.Struct, omit_defaults=True):
    """Every field has a default: a document that equals the defaults is not stored at all."""

    def reset(self) -> None:
        blank = type(self)()
        for name in self.__struct_fields__:
            setattr(self, name, getattr(blank, name))


class _Envelope(msgspec.Struct):
    format: int
    data: msgspec.Raw


def decode[D: Document](raw: bytes | None, kind: type[D]) -> D:
    if raw is None:
        return kind()
    envelope = msgspec.json.decode(raw, type=_Envelope)
    if envelope.format > FORMAT:
        raise NewerFormatError
    return msgspec.json.decode(envelope.data, type=kind)


def encode(document: Document) -> bytes | None:
    data = msgspec.json.encode(document)
    return None if data == b"{}" else msgspec.json.encode(_Envelope(FORMAT, msgspec.Raw(data)))


class Documents:
    def __init__(self, store: Store) -> None:
        self.store = store
        # Only other processes should make a swap fail; this one's updates take turns.
        self._turns: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    async def read[D: Document](self, key: Key, kind: type[D]) -> D:
        return (await self.read_all([key], kind))[0]

    async def read_all[D: Document](self, keys: Sequence[Key], kind: type[D]) -> list[D]:
        return [decode(raw, kind) for raw in await self.store.read(keys)] if keys else []

    async def update[D: Document, T](
        self, key: Key, kind: type[D], change: Callable[[D], T], seconds: float | None = None
    ) -> tuple[D, T]:
        """Applies `change` atomically, and returns the new document and what `change` returned.

        `change` may run several times, so it must touch nothing but the document.
        """
        async with self._turns.setdefault(key, asyncio.Lock()):
            while True:
                [old] = await self.store.read([key])
                document = decode(old, kind)
                result = change(document)
                new = encode(document)
                if new == old or await self.store.swap(key, old, new, seconds):
                    return document, result
