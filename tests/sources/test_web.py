"""Every name resolves to this test's own server, so even a broken guard could reach no other."""

import asyncio
import gzip
import socket

import pytest
from aiohttp import web
from aiohttp.abc import AbstractResolver
from aiohttp.test_utils import TestServer

from adapters.web import LARGEST, MOST_REDIRECTS, fetch_page, is_public
from search.sources.rows import SourceError
from search.sources.uploads import read_upload

PAGE = """<script type="application/ld+json">
{"@type": "Recipe", "name": "Crème", "recipeIngredient": ["1 cup cream"]}</script>"""


class Site(AbstractResolver):
    def __init__(self):
        self.asked = []
        self.port = None

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host == "unknown.test":
            raise OSError("no such name")
        found = {"hostname": host, "host": "127.0.0.1", "port": self.port}
        return [found | {"family": socket.AF_INET, "proto": 0, "flags": socket.AI_NUMERICHOST}]

    async def close(self):
        pass

    async def answer(self, request):
        self.asked.append(request.path_qs)
        if "to" in request.query:
            raise web.HTTPFound(request.query["to"])
        if hops := int(request.query.get("hops", 0)):
            raise web.HTTPFound(f"/?hops={hops - 1}")
        if request.path == "/bomb":
            packed = gzip.compress(bytes(LARGEST + 1), 1)
            return web.Response(body=packed, headers={"Content-Encoding": "gzip"})
        if request.path == "/stalls":
            await web.StreamResponse().prepare(request)
            await asyncio.Event().wait()
        status, charset = int(request.query.get("status", 200)), request.query.get("in", "utf-8")
        title = request.query.get("title", "Crème")
        body = PAGE.replace("Crème", title).encode(charset)
        return web.Response(body=body, status=status, content_type="text/html", charset=charset)

    async def fetch(self, url, is_allowed=lambda _address: True, **options):
        return await fetch_page(url, resolver=self, is_allowed=is_allowed, **options)


@pytest.fixture
async def site():
    site, app = Site(), web.Application()
    app.router.add_get("/{path:.*}", site.answer)
    async with TestServer(app, host="127.0.0.1") as server:
        site.port = server.port
        yield site


async def test_a_page_is_named_by_where_its_redirects_end(site):
    file = await site.fetch("http://me:secret@a.test/?to=http://b.test/cream%23top")
    [recipe] = read_upload(file.name, file.content).recipes
    assert (recipe.title, recipe.url) == ("Crème", "http://b.test/cream")


async def test_an_encoding_that_only_the_header_states_is_honoured(site):
    file = await site.fetch("http://a.test/?in=koi8-r&title=Борщ")
    assert read_upload(file.name, file.content).recipes[0].title == "Борщ"


@pytest.mark.parametrize("host", ["a.test", "127.0.0.1:{}", "a.test@127.0.0.1:{}"])
async def test_by_default_a_private_address_is_never_connected_to(site, host):
    with pytest.raises(SourceError, match="public address"):
        await fetch_page(f"http://{host.format(site.port)}/", resolver=site)
    assert site.asked == []


@pytest.mark.parametrize("host", ["b.test", "127.0.0.1:{}"])
async def test_each_redirect_is_checked_again(site, host):
    verdicts = iter([True, False])
    with pytest.raises(SourceError, match="public address"):
        url = f"http://a.test/?to=http://{host.format(site.port)}/private"
        await site.fetch(url, lambda _address: next(verdicts))
    assert "/private" not in site.asked


async def test_proxy_variables_are_ignored(site, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://unknown.test")
    monkeypatch.delenv("no_proxy", raising=False)
    assert (await site.fetch("http://a.test/")).content == PAGE.encode()


async def test_redirects_are_followed_up_to_the_limit(site):
    assert (await site.fetch(f"http://a.test/?hops={MOST_REDIRECTS}")).content == PAGE.encode()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("ftp://a.test/", "not an http"),
        ("ws://a.test/", "not an http"),
        ("soup", "not an http"),
        ("http://[", "not an http"),
        ("http://unknown.test/", "no site of that name"),
        ("http://a.test/?to=ftp://a.test/", "no web address"),
        (f"http://a.test/?hops={MOST_REDIRECTS + 1}", "redirects over"),
        ("http://a.test/bomb", "over 10 MB"),
        ("http://a.test/?status=404", "error 404"),
        ("http://a.test/?status=403", "Paste the recipe"),
    ],
)
async def test_a_link_that_cannot_be_fetched_gets_its_cause(site, url, cause):
    with pytest.raises(SourceError, match=cause):
        await site.fetch(url)


async def test_a_page_that_never_ends_is_given_up_on(site):
    with pytest.raises(SourceError, match="took over"):
        await site.fetch("http://a.test/stalls", seconds=0.1)


def test_only_public_addresses_pass():
    """On the predicate alone: nothing here is connected to."""
    barred = """0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.168.1.1 224.0.0.1
        255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1
        fe80::1%eth0 fec0::1 ff0e::1 a.test"""
    assert [address for address in barred.split() if is_public(address)] == []
    assert is_public("93.184.216.34") and is_public("2606:2800:220:1::1")
