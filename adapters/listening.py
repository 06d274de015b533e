"""A small HTTP server that logs nothing of what it is sent."""

import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from adapters.errors import StartError
from adapters.settings import PREFIX, Address
from bot.faults import log_fault

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

# aiohttp quotes a malformed request in its log.
_SILENT = logging.getLogger(f"{__name__}.requests")
_SILENT.setLevel(logging.CRITICAL + 1)
_SECONDS_TO_CLOSE = 0.5


@asynccontextmanager
async def listening(address: Address, setting: str, handler: Handler) -> AsyncIterator[None]:
    """A request's body is refused beyond aiohttp's default of 1 MiB."""

    async def guarded(request: web.BaseRequest) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPException:
            raise
        except Exception as error:
            log_fault(error)
            return web.Response(status=500)

    server = web.Server(guarded, access_log=None, logger=_SILENT, auto_decompress=False)
    runner = web.ServerRunner(server, shutdown_timeout=_SECONDS_TO_CLOSE)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *address).start()
        except OSError as error:
            number = error.errno or 0
            cause = os.strerror(number) if number > 0 else "No such address here"
            raise StartError(
                f"Cannot listen on {address}: {cause}. Set {PREFIX}{setting} to another address."
            ) from error
        yield
    finally:
        await runner.cleanup()
