"""What both stores promise. Every test here runs on each."""

import asyncio

import pytest

from bot.documents import Document, Documents, NewerFormatError
from bot.store import Key

KEY = Key("user:local:u1", "pantry")


class Tally(Document):
    marks: list[int] = []


async def keys_of(store):
    return sorted([key async for key in store.keys()])  # noqa: SIM118 - not a dict


async def test_values_come_back_in_the_order_asked_after_a_restart(open_store):
    other, every_byte = Key("user:local:u2", "pantry"), bytes(range(256))
    store = await open_store()
    assert await store.swap(KEY, None, every_byte)
    assert await store.swap(other, None, b"b")
    again = await open_store()
    assert await again.read([other, Key("nobody", "pantry"), KEY]) == [b"b", None, every_byte]
    assert await again.read([]) == []


async def test_a_swap_happens_only_if_the_old_value_is_still_there(open_store):
    store = await open_store()
    assert not await store.swap(KEY, b"a", b"b")
    assert await store.swap(KEY, None, b"a")
    assert not await store.swap(KEY, None, b"b")
    assert not await store.swap(KEY, b"b", None)
    assert await store.read([KEY]) == [b"a"]
    assert await store.swap(KEY, b"a", None)
    assert await store.read([KEY]) == [None]
    assert await keys_of(store) == []


async def test_odd_ids_stay_apart_and_are_listed_as_they_were_given(open_store):
    store = await open_store()
    owners = ["a", "a}:b", "{a}", "A", "a%7D", "*", "a'; --", "é 🥕\n", "a:b"]
    keys = [Key(owner, name) for owner in owners for name in ("b:c", "c", "}:c")]
    for key in keys:
        assert await store.swap(key, None, repr(key).encode())
    await store.set_timer("local", "not a document", 1)
    assert await store.read(keys) == [repr(key).encode() for key in keys]
    assert await keys_of(store) == sorted(keys)


async def test_fifty_concurrent_updates_through_two_stores_all_land(open_store):
    replicas = [Documents(await open_store()), Documents(await open_store())]
    await asyncio.gather(
        *(
            replicas[n % 2].update(KEY, Tally, lambda tally, n=n: tally.marks.append(n))
            for n in range(50)
        )
    )
    assert sorted((await replicas[0].read(KEY, Tally)).marks) == list(range(50))


async def test_a_document_of_a_newer_format_is_never_overwritten(open_store):
    store, newer = await open_store(), b'{"format": 999, "data": {}}'
    await store.swap(KEY, None, newer)
    with pytest.raises(NewerFormatError):
        await Documents(store).update(KEY, Tally, lambda tally: tally.marks.append(1))
    assert await store.read([KEY]) == [newer]


async def test_a_value_expires_unless_it_is_written_again_for_good(open_store):
    store = await open_store()
    later, renewed = Key("o", "later"), Key("o", "renewed")
    await store.swap(later, None, b"a", 3600)
    await store.swap(renewed, None, b"a", 0.5)
    assert await store.swap(renewed, b"a", b"b")
    await store.swap(KEY, None, b"a", 0.01)
    await asyncio.sleep(0.55)
    assert await store.read([KEY, later, renewed]) == [None, b"a", b"b"]
    assert await keys_of(store) == [later, renewed]
    assert not await store.swap(KEY, b"a", b"b")
    assert await store.swap(KEY, None, b"c")


async def test_due_timers_of_one_queue_are_claimed_earliest_first(open_store):
    store = await open_store()
    for name, due in {"a": 30, "c": 10, "b": 20, "not yet": 31, "removed": 5, "moved": 5}.items():
        await store.set_timer("local", name, due)
    await store.set_timer("discord", "elsewhere", 1)
    await store.set_timer("local", "removed", None)
    await store.set_timer("local", "moved", 99)
    assert await store.claim_timers("local", 30, 90, 2) == ["c", "b"]
    assert await store.claim_timers("local", 30, 90, 2) == ["a"]


async def test_a_claimed_timer_returns_only_if_its_lease_runs_out_unended(open_store):
    store, until = await open_store(), 1_800_000_060.1234567
    for name in ("ended", "dropped"):
        await store.set_timer("local", name, 10)
    assert len(await store.claim_timers("local", 10, until, 9)) == 2
    await store.end_timer("local", "ended", until)
    await store.end_timer("local", "never set", until)
    assert await store.claim_timers("local", until - 1, until + 60, 9) == []
    assert await store.claim_timers("local", until, until + 60, 9) == ["dropped"]


async def test_ending_a_timer_spares_one_that_was_set_again_meanwhile(open_store):
    store = await open_store()
    await store.set_timer("local", "weekly", 10)
    await store.claim_timers("local", 10, 70, 9)
    await store.set_timer("local", "weekly", 500)
    await store.end_timer("local", "weekly", 70)
    assert await store.claim_timers("local", 500, 560, 9) == ["weekly"]


async def test_replicas_that_start_together_never_claim_the_same_timer(open_store):
    stores = await asyncio.gather(*(open_store() for _ in range(4)))
    names = [f"timer {n:02}" for n in range(40)]
    for name in names:
        await stores[0].set_timer("local", name, 1)
    claims = await asyncio.gather(*(store.claim_timers("local", 2, 60, 3) for store in stores * 4))
    assert sorted(name for claim in claims for name in claim) == names
