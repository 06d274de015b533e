"""Fetches a link that someone sent, from the public internet and nowhere else."""

import ipaddress
import socket
from collections.abc import Callable

import aiohttp
from aiohttp.abc import AbstractResolver
from safehttpx import is_public_ip
from w3lib.encoding import html_to_unicode
from yarl import URL

from bot.messages import File
from search.sources.rows import SourceError

LARGEST = 10_000_000
MOST_REDIRECTS = 5
SECONDS = 20.0
_LONGEST_URL = 2_000

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; pantrybot)",
    "Accept": "text/html,application/ld+json,*/*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_NOT_A_LINK = "it is not an http or https address"
_NOT_PUBLIC = "it does not lead to a public address"


def is_public(address: str) -> bool:
    # IPv6's withdrawn site-local range passes for global.
    return is_public_ip(address) and not getattr(
        ipaddress.ip_address(address), "is_site_local", False
    )


async def fetch_page(
    url: str,
    *,
    resolver: AbstractResolver | None = None,
    is_allowed: Callable[[str], bool] = is_public,
    seconds: float = SECONDS,
) -> File:
    """The file's name is the address that the redirects ended at."""
    refused = []

    def guarded_socket(target: aiohttp.AddrInfoType) -> socket.socket:
        # Every connection starts here, with the very address that it is about to use. So neither
        # a redirect, nor an odd spelling, nor a name that changes its answer gets round the check.
        family, kind, protocol, _, address = target
        if not is_allowed(str(address[0])):
            refused.append(address)
            raise PermissionError(_NOT_PUBLIC)
        return socket.socket(family, kind, protocol)

    try:
        start = _parsed(url)
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=resolver, socket_factory=guarded_socket),
                headers=_HEADERS,
                timeout=aiohttp.ClientTimeout(total=seconds),
                trust_env=False,
                max_field_size=65_536,
            ) as session,
            session.get(start, max_redirects=MOST_REDIRECTS + 1) as response,
        ):
            final = response.url.with_user(None).with_fragment(None)
            return File(str(final), await _content(response))
    except (SourceError, aiohttp.ClientError, OSError, ValueError) as error:
        was_refused = refused and isinstance(error, aiohttp.ClientConnectorError)
        cause = _NOT_PUBLIC if was_refused else _cause(error, seconds)
        # The library's own message has the address in it, and must reach no log.
        raise SourceError(f"I cannot fetch that link: {cause}.") from None


def _parsed(url: str) -> URL:
    parsed = URL(url.strip())
    if len(url) > _LONGEST_URL or parsed.scheme not in ("http", "https") or not parsed.host:
        raise SourceError(_NOT_A_LINK)
    return parsed


async def _content(response: aiohttp.ClientResponse) -> bytes:
    if response.status in (401, 402, 403, 429):
        raise SourceError(
            f"the site turned me away ({response.status}). Paste the recipe, or send the saved page"
        )
    if response.status != 200:
        raise SourceError(f"the site answered with error {response.status}")
    too_large = SourceError(f"it is over {LARGEST // 1_000_000} MB")
    if (response.content_length or 0) > LARGEST:
        raise too_large
    content = bytearray()
    async for piece in response.content.iter_chunked(1 << 16):
        content += piece
        if len(content) > LARGEST:
            raise too_large
    if (
        response.content_type.startswith("text/")
        and (response.charset or "utf-8").lower() != "utf-8"
    ):
        # The header is not passed on, so the text must tell its own encoding.
        _, text = html_to_unicode(response.headers["Content-Type"], bytes(content))
        return text.encode("utf-8-sig", "replace")
    return bytes(content)


def _cause(error: Exception, seconds: float) -> str:
    causes: list[tuple[type[Exception] | tuple[type[Exception], ...], str]] = [
        (SourceError, str(error)),
        (TimeoutError, f"it took over {seconds:g} seconds"),
        (aiohttp.TooManyRedirects, f"it redirects over {MOST_REDIRECTS} times"),
        (aiohttp.RedirectClientError, "it redirects to something that is no web address"),
        (aiohttp.ClientConnectorDNSError, "there is no site of that name"),
        (aiohttp.ClientSSLError, "the site's certificate is not valid"),
        (aiohttp.ClientConnectorError, "the site does not answer"),
        (ValueError, _NOT_A_LINK),
    ]
    return next((text for kind, text in causes if isinstance(error, kind)), "the answer was broken")
