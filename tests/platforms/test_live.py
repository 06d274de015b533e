"""Live messages when two processes share a store, and one of them is slow or dies."""

import asyncio
from types import SimpleNamespace

from adapters.lanes import Lanes
from adapters.live import LiveMessages
from bot.documents import Documents
from bot.messages import Group, Reply, Span
from bot.store import StoreError
from tests.doubles.telegram import until

GROUP = Group("telegram", "-1")


class Ballot:
    """The state and the platform's one message."""

    def __init__(self, store):
        self._store, self.votes = store, 0
        self.shown, self.delays = [], []

    def process(self, gap=0):
        lanes, bot = Lanes(), SimpleNamespace(documents=Documents(self._store), redraw=self.redraw)
        return LiveMessages(bot, self, gap, lanes, lease=0.05), lanes

    async def vote(self, live):
        self.votes += 1
        await live.show(GROUP, await self.redraw())

    async def redraw(self, *_):
        return Reply((Span(str(self.votes)),), kind="update", live="ballot")

    async def post(self, group, reply):
        await self.edit(group, "1", reply)
        return "1"

    async def edit(self, _group, _message_id, reply):
        if self.delays:
            await self.delays.pop()()
        self.shown.append(reply.plain_text)
        return True


async def test_a_burst_is_one_edit_and_a_stop_does_not_wait_for_its_time(store):
    ballot = Ballot(store)
    live, lanes = ballot.process(gap=3600)
    await ballot.vote(live)
    await until(lambda: ballot.shown)
    for _ in range(20):
        await ballot.vote(live)
    live.hurry()
    assert await lanes.finish(60) == 0
    assert ballot.shown == ["1", "21"]


async def test_an_edit_that_was_overtaken_is_put_right(store):
    ballot, released = Ballot(store), asyncio.Event()
    (slow, slow_lanes), (quick, quick_lanes) = ballot.process(), ballot.process()
    ballot.delays.append(released.wait)
    await ballot.vote(slow)
    await until(lambda: not ballot.delays)
    await ballot.vote(quick)
    await quick_lanes.finish(60)
    released.set()
    await slow_lanes.finish(60)
    assert ballot.shown == ["2", "1", "2"]


async def test_an_edit_that_the_store_failed_is_made_when_it_is_back(store):
    async def fail():
        raise StoreError("Down.")

    ballot = Ballot(store)
    live, lanes = ballot.process()
    ballot.delays.append(fail)
    await ballot.vote(live)
    await lanes.finish(60)
    assert ballot.shown == ["1"]


async def test_an_edit_promised_by_a_process_that_died_is_taken_over(store):
    ballot = Ballot(store)
    (dying, dying_lanes), (other, other_lanes) = ballot.process(), ballot.process()
    async with dying_lanes.turn((GROUP.owner, "ballot")):
        await ballot.vote(dying)
        await dying_lanes.finish(0)
    await ballot.vote(other)
    await other_lanes.finish(60)
    assert ballot.shown == ["2"]
