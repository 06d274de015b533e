"""A container's health check, as the image has no curl: `python -m adapters.doctor.health`."""

import sys
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException

from adapters.settings import Address, Settings

_TIMEOUT_SECONDS = 10
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def problem(address: Address | None) -> str | None:
    """With /healthz turned off, there is none to be seen."""
    if not address:
        return None
    host = _LOOPBACK_FOR.get(address.host, address.host)
    try:
        with closing(HTTPConnection(host, address.port, timeout=_TIMEOUT_SECONDS)) as connection:
            connection.request("GET", "/healthz")
            response = connection.getresponse()
            if response.status == HTTPStatus.OK:
                return None
            return f"{response.status} {response.read(500).decode(errors='replace')}"
    except (OSError, HTTPException) as error:
        return f"No answer at {address}: {error}"


if __name__ == "__main__":
    sys.exit(problem(Settings.load().metrics_address))
