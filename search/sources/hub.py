"""Downloads a data set's file from the Hugging Face hub, and checks it."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from search.sources.rows import SourceError

_LONGEST_WAIT = 24 * 3600


class Download(NamedTuple):
    repository: str
    revision: str
    file: str
    sha256: str


WIKIBOOKS = Download(
    "gossminn/wikibooks-cookbook",
    "49fb73ea07d2a1380c15197db5589934937457ed",
    "recipes_parsed.mini.json",
    "67fd704a6d9280742d2f217ad9f9e4f50921b84fcdefdff9bac749a518c4d46b",
)


def configure_client() -> None:
    from huggingface_hub import constants  # noqa: PLC0415

    # Otherwise the client makes requests of its own, besides the download.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # Behind a mirror it is often set to decades, which overflows the client's wait for a socket.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)


def fetched(download: Download, folder: Path, endpoint: str | None = None) -> Path:
    """Without an endpoint, the hub's client goes by HF_ENDPOINT. It draws its own progress bar."""
    from huggingface_hub import hf_hub_download  # noqa: PLC0415

    configure_client()
    try:
        path = hf_hub_download(
            download.repository,
            download.file,
            repo_type="dataset",
            revision=download.revision,
            cache_dir=folder,
            endpoint=endpoint,
            token=False,
        )
    # The client raises its own errors, the system's and those of two HTTP libraries.
    except Exception as error:
        raise SourceError(
            f"Cannot download {download.repository} from Hugging Face ({type(error).__name__}). "
            f"Check the connection, or get its {download.file} another way and give that to "
            "`pantrybot recipes add`. Nothing was added."
        ) from error
    with Path(path).open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != download.sha256:
            raise SourceError(
                f"The downloaded {download.file} has the wrong checksum. Nothing was added."
            )
    return Path(path)
