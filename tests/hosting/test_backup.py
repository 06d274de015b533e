import gzip
import io
import math
import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace as changed

from adapters.backup import archive, recipes, state
from adapters.backup.errors import BackupError, restore_mark
from adapters.cli import main
from adapters.storage.sqlite import SqliteStore
from bot import taste_refit
from bot.core import Bot, Options
from bot.documents import Documents
from bot.features.access import claim_code
from bot.state import kitchen_key
from bot.store import Key, StoreError
from search.index.intake import shelved
from search.index.library import Library
from tests.doubles.telegram import simulated_telegram
from tests.hosting.folders import (
    BACKUP,
    FIRST,
    NEWER_DOCUMENT,
    documents_in,
    expected,
    files_in,
    using,
)

WHOLE = BACKUP.read_bytes()
RICE = b'{"format":1,"data":{"dislikes":["rice"]}}'
SOMEONE = kitchen_key("user:local:someone")


def put(place, key, raw, seconds=None):
    assert using(place, lambda store: store.swap(key, None, raw, seconds))


def unpacked(content, folder):
    folder.mkdir(exist_ok=True)
    archive.unpack(io.BytesIO(content), folder)
    return folder


def rewritten(change):
    """The kept backup with sound checksums, after `change` to its members by name."""
    with tarfile.open(BACKUP) as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    change(members)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as tar:
        for name, content in members.items():
            archive.Writer(tar).add(name, content)
    return file.getvalue()


def with_last(ending, content):
    def change(members):
        members[[name for name in members if name.endswith(ending)][-1]] = content

    return rewritten(change)


def recipes_on_shelves(data):
    manifest = recipes.manifest_in(data)
    return {s.name: list(shelved(manifest.folder / s.shelf)) for s in manifest.read()}


def timers_in(data):
    with closing(sqlite3.connect(data / "state.sqlite3")) as db:
        return {(queue, name): due for queue, name, due in db.execute("SELECT * FROM timers")}


def test_state_goes_from_sqlite_to_either_store_and_back(place, lived_in, pantrybot, monkeypatch):
    assert pantrybot("restore", "--only", "state", BACKUP).status == 0
    assert using(place, documents_in) == using(lived_in, documents_in)
    assert pantrybot("backup", "again").status == 0
    monkeypatch.delenv("PANTRYBOT_REDIS_URL", raising=False)
    monkeypatch.setenv("PANTRYBOT_DATA_DIR", str(back := lived_in.with_name("back")))
    assert pantrybot("restore", "--only", "state", "again").status == 0
    assert using(back, documents_in) == using(lived_in, documents_in)


def test_a_backup_can_be_piped_into_a_restore(lived_in, data, monkeypatch, capsysbinary):
    monkeypatch.setenv("PANTRYBOT_DATA_DIR", str(lived_in))
    assert main(["backup", "-"]) == 0
    piped, report = capsysbinary.readouterr()
    assert b"and 20 recipes" in report
    monkeypatch.setenv("PANTRYBOT_DATA_DIR", str(data))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert main(["restore", "--only", "state", "-"]) == 0
    assert using(data, documents_in) == using(lived_in, documents_in)


def test_timers_are_set_again_as_the_bot_had_set_them(lived_in, data, tmp_path):
    saved, now = state.SavedState(unpacked(WHOLE, tmp_path / "u")), expected()["now"]
    using(data, lambda store: saved.restore(store, now))
    refit = (taste_refit.QUEUE, "refit")
    assert timers_in(data) == timers_in(lived_in) | {refit: now}
    assert {name for _, name in timers_in(data)} >= {"remind:ann", "remind:bob", "dinner:home"}


def test_a_stale_dinner_is_not_announced_after_a_late_restore(data, tmp_path):
    saved = state.SavedState(unpacked(WHOLE, tmp_path / "u"))
    using(data, lambda store: saved.restore(store, expected()["now"] + 86400))
    due = using(data, lambda store: store.claim_timers("telegram", math.inf, 0, 100))
    assert sorted(due) == ["remind:ann", "remind:bob"]


def test_a_backup_is_private_and_leaves_out_caches(data, pantrybot, tmp_path):
    put(data, SOMEONE, RICE)
    put(data, Key("group:local:home", "live"), RICE, 60)
    assert "1 document and" in pantrybot("backup", "b").out
    assert (tmp_path / "b").stat().st_mode & 0o777 == 0o600


async def test_what_a_backup_leaves_out_is_just_what_expires(store, library, tmp_path):
    async with simulated_telegram(lambda: Bot.start(store, library, Options(True))) as telegram:
        await telegram.person("ann").says("/list leeks", telegram.kitchen)
    with closing(sqlite3.connect(tmp_path / "state.sqlite3")) as db:
        rows = db.execute("SELECT owner, name, expires NOT NULL FROM documents").fetchall()
    kinds = {(state.is_cache(Key(owner, name)), bool(expires)) for owner, name, expires in rows}
    assert kinds == {(True, True), (False, False)}


async def test_a_document_that_moves_during_a_backup_is_in_it(tmp_path):
    moved = kitchen_key("group:telegram:new")

    class Moving(SqliteStore):
        async def read(self, keys):
            await self.swap(moved, None, RICE)
            await self.swap(SOMEONE, RICE, None)
            return await super().read(keys)

    store = await Moving.open(tmp_path / "state.sqlite3")
    await store.swap(SOMEONE, None, RICE)
    with archive.writing(io.BytesIO()) as writer:
        assert await state.save(store, writer) == 1
    await store.close()


def test_recipes_may_be_removed_while_they_are_backed_up(lived_in, tmp_path):
    class Interrupted(archive.Writer):
        def add(self, name, content):
            if name.endswith("manifest.json"):
                Library(lived_in).remove("family")
            super().add(name, content)

    with tarfile.open(tmp_path / "b.tar", "w") as tar:
        assert recipes.save(lived_in, Interrupted(tar)) == 20
        assert any(name.endswith("recipes.zst") for name in tar.getnames())
    assert not list(lived_in.rglob("recipes.zst"))


def test_a_failed_backup_leaves_the_earlier_one(data, pantrybot, tmp_path):
    [shelf] = shutil.copytree(FIRST / "data", data).rglob("recipes.zst")
    shelf.write_bytes(shelf.read_bytes()[:-9])
    (tmp_path / "b").write_bytes(WHOLE)
    assert "'family' cannot be read" in pantrybot("backup", "b").failure
    assert (tmp_path / "b").read_bytes() == WHOLE
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b", "data"]


def test_a_stream_that_failed_half_way_is_no_backup(tmp_path):
    with pytest.raises(StoreError), archive.writing(file := io.BytesIO()) as writer:
        writer.add("foods.toml", b"#" * 100_000)
        raise StoreError
    with pytest.raises(BackupError, match="cut short"):
        unpacked(file.getvalue(), tmp_path)


def test_an_empty_folder_is_taken_for_a_wrong_setting(pantrybot, tmp_path):
    assert "PANTRYBOT_DATA_DIR" in pantrybot("backup", "b").failure
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("target", "cause"), [("data/state.sqlite3", "own files"), ("no/such/b", "No such file")]
)
def test_a_bad_target_is_named(target, cause, data, pantrybot):
    put(data, SOMEONE, RICE)
    assert cause in pantrybot("backup", target).failure
    assert using(data, documents_in) == {SOMEONE: RICE}


@settings(max_examples=30)
@given(st.integers(0, len(WHOLE) - 1) | st.integers(len(WHOLE) - 12, len(WHOLE) - 1))
def test_any_cut_and_any_changed_byte_is_noticed(tmp_path_factory, at):
    # Of the gzip header, only the first four bytes mean anything.
    changed = [] if 3 <= at < 10 else [WHOLE[:at] + bytes([WHOLE[at] ^ 0xFF]) + WHOLE[at + 1 :]]
    for content in [WHOLE[:at], *changed]:
        with pytest.raises(BackupError):
            unpacked(content, tmp_path_factory.mktemp("cut"))


def newer_document():
    return msgspec.msgpack.encode([(SOMEONE, NEWER_DOCUMENT)])


REFUSED = {
    "empty": (lambda: b"", "not a pantrybot backup"),
    "text": (lambda: b"title,ingredients\n", "not a pantrybot backup"),
    "another gzip": (lambda: gzip.compress(b"title\n" * 200), "not a pantrybot backup"),
    "cut": (lambda: WHOLE[:-1], "cut short"),
    "through a terminal": (lambda: WHOLE.replace(b"\n", b"\r\n"), "damaged"),
    "a part missing": (lambda: rewritten(lambda m: m.pop("state/1")), "part is missing"),
    "a path outside": (lambda: rewritten(lambda m: m.update(_outside(m))), "should not hold"),
    "bad shelf": (lambda: with_last("recipes.zst", b"x" * 9000), "recipes of 'family'"),
    "bad documents": (lambda: with_last("state/1", b"\x93"), "damaged"),
    "newer backup": (lambda: with_last("pantrybot.json", b'{"format":2}'), "newer"),
    "newer manifest": (lambda: with_last("manifest.json", b'{"format":99}'), "newer"),
    "newer document": (lambda: with_last("state/1", newer_document()), "newer"),
}


def _outside(members):
    return {"../outside": b"x", "end.json": members.pop("end.json")}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_before_anything_changes(case, data, pantrybot, tmp_path):
    content, cause = REFUSED[case]
    (tmp_path / "b").write_bytes(content())
    assert cause in pantrybot("restore", "b").failure
    assert not list(data.iterdir())


@pytest.mark.parametrize("raw", [RICE, NEWER_DOCUMENT])
def test_a_store_in_use_is_refused_before_anything_changes(place, raw, data, pantrybot):
    put(place, SOMEONE, raw)
    assert "not empty" in pantrybot("restore", BACKUP).failure
    assert using(place, documents_in) == {SOMEONE: raw}
    assert not [path for path in data.iterdir() if not path.name.startswith("state.")]


def test_a_first_starts_claim_code_gives_way_but_an_owner_does_not(place, lived_in, pantrybot):
    using(place, lambda store: claim_code(Documents(store), "telegram"))
    assert pantrybot("restore", "--only", "state", BACKUP).status == 0
    assert using(place, documents_in) == using(lived_in, documents_in)
    assert "not empty" in pantrybot("restore", "--only", "state", BACKUP).failure


def test_an_interrupted_restore_stops_the_bot_until_it_is_run_again(
    data, lived_in, pantrybot, monkeypatch
):
    swap, swaps = SqliteStore.swap, iter(range(3))

    async def until_the_disk_is_full(store, *arguments):
        if next(swaps, None) is None:
            raise StoreError("The disk is full.")
        return await swap(store, *arguments)

    with monkeypatch.context() as full_disk:
        full_disk.setattr(SqliteStore, "swap", until_the_disk_is_full)
        assert "disk is full" in pantrybot("restore", BACKUP).failure
    assert [key.name != "access" for key in using(data, documents_in)] == [True] * 3
    for command in (["chat"], ["backup", "b"]):
        assert "restore has not finished" in pantrybot(*command).failure

    put(data, SOMEONE, RICE)
    assert "not empty" in pantrybot("restore", BACKUP).failure
    using(data, lambda store: store.swap(SOMEONE, RICE, None))
    assert pantrybot("restore", "--only", "state", BACKUP).status == 0
    assert using(data, documents_in) == using(lived_in, documents_in)
    assert not restore_mark(data).exists()


def test_a_change_made_during_a_restore_is_not_overwritten(data, tmp_path):
    saved = state.SavedState(unpacked(WHOLE, tmp_path / "u"))
    put(data, ann := kitchen_key("user:telegram:ann"), RICE)
    with pytest.raises(BackupError, match="Stop the bot"):
        using(data, lambda store: saved.restore(store, 0))
    assert using(data, documents_in)[ann] == RICE


def test_a_first_starts_starter_cookbook_gives_way(data, lived_in, library, tmp_path):
    library.sources()
    shutil.copytree(library.folder, data / "recipes")
    recipes.SavedRecipes(unpacked(WHOLE, tmp_path / "u")).restore(data)
    assert recipes_on_shelves(data) == recipes_on_shelves(lived_in)


def test_a_move_to_another_store_leaves_the_same_recipes_as_they_are(lived_in, tmp_path):
    before = files_in(lived_in)
    recipes.SavedRecipes(unpacked(WHOLE, tmp_path / "u")).restore(lived_in)
    assert before.items() <= files_in(lived_in).items()


def test_other_recipes_and_other_foods_are_never_replaced(data, library, pantrybot):
    library.sources()
    shutil.copytree(library.folder, data / "recipes")
    manifest = recipes.manifest_in(data)
    manifest.publish([changed(s, name="ours", starter_version="") for s in manifest.read()])
    (data / "foods.toml").write_text("# Ours\n")
    before = files_in(data)
    assert "own foods.toml and recipes" in pantrybot("restore", BACKUP).failure
    assert before.items() <= files_in(data).items() and not using(data, documents_in)
