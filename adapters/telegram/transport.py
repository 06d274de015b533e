"""python-telegram-bot's requests over aiohttp, which needs a fraction of httpx's CPU for each."""

import ssl
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData

# After these the request never left this machine.
NOT_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
UNANSWERED = (aiohttp.ClientError, TimeoutError)

_CONNECTIONS = 256
# A server may close an idle connection just as it is used, and such a send cannot be repeated.
_IDLE_SECONDS = 5
# Reading has a timeout of its own. This ends a request that stalls in any other way.
_LONGEST_SECONDS = 300


class Transport(BaseRequest):
    __slots__ = ("_certificates", "_proxy", "_seconds", "_session")

    def __init__(self, server: str, seconds: float) -> None:
        """Blocks while it loads the certificates."""
        address, proxies = urlsplit(server), getproxies()
        self._proxy = proxies.get(address.scheme) or proxies.get("all")
        if proxy_bypass(address.netloc):
            self._proxy = None
        elif self._proxy and "://" not in self._proxy:
            self._proxy = f"http://{self._proxy}"
        # The library's own, which do not depend on what the system has installed.
        self._certificates: ssl.SSLContext | bool = (
            address.scheme != "https" or httpx.create_ssl_context()
        )
        self._seconds = seconds
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return self._seconds

    async def initialize(self) -> None:
        self._open_session()

    async def shutdown(self) -> None:
        if self._session:
            await self._session.close()

    def _open_session(self) -> aiohttp.ClientSession:
        if not self._session or self._session.closed:
            connector = aiohttp.TCPConnector(
                ssl=self._certificates, limit=_CONNECTIONS, keepalive_timeout=_IDLE_SECONDS
            )
            self._session = aiohttp.ClientSession(
                connector=connector, proxy=self._proxy, cookie_jar=aiohttp.DummyCookieJar()
            )
        return self._session

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        to_read = read_timeout if isinstance(read_timeout, int | float) else self._seconds
        timeout = aiohttp.ClientTimeout(_LONGEST_SECONDS, connect=self._seconds, sock_read=to_read)
        try:
            async with self._open_session().request(
                method, url, data=_form(request_data), timeout=timeout, allow_redirects=False
            ) as response:
                return response.status, await response.read()
        except TimeoutError as error:
            raise TimedOut from error
        except aiohttp.ClientError as error:
            # Its own words may quote the address, which holds the token.
            raise NetworkError(type(error).__name__) from error


def _form(request: RequestData | None) -> aiohttp.FormData | None:
    if not request:
        return None
    form = aiohttp.FormData(request.json_parameters, quote_fields=False)
    for field, (name, content, kind) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=kind)
    return form
