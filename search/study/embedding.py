"""Sentence embeddings. They are the slowest step, so they are saved as they are made."""

from collections.abc import Callable
from functools import partial

import msgspec
import numpy as np
from numpy.typing import NDArray

from search.sources import hub
from search.study.errors import StudyError
from search.study.sample import digest
from search.study.stopwatch import Seconds, Stopwatch
from search.study.storage import Storage

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_SAVED_EVERY = 512
_NAME = "embeddings"

Encoder = Callable[[list[str]], NDArray[np.float32]]


class _Embedded(msgspec.Struct, array_like=True):
    vector: bytes
    cost: Seconds


def embed(
    texts: list[str], model: str, storage: Storage, load: Callable[[str], Encoder]
) -> tuple[NDArray[np.float32], Seconds]:
    """The vectors, and the time that earlier runs spent on those that were reused."""
    keys = [digest(model, text) for text in texts]
    saved = storage.load(_NAME, dict[str, _Embedded]) or {}
    known = {key: saved[key] for key in keys if key in saved}
    earlier = sum((embedded.cost for embedded in known.values()), Seconds())
    wanted = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    if wanted:
        encode = load(model)
        # Texts of like length waste less on padding.
        order = sorted(wanted, key=lambda key: len(wanted[key]))
        for start in range(0, len(order), _SAVED_EVERY):
            batch, watch = order[start : start + _SAVED_EVERY], Stopwatch()
            vectors = encode([wanted[key] for key in batch])
            spent = watch.read()
            cost = Seconds(spent.wall / len(batch), spent.cpu / len(batch))
            for key, vector in zip(batch, vectors, strict=True):
                known[key] = _Embedded(vector.astype(np.float32).tobytes(), cost)
            storage.save(_NAME, known)
    return np.stack([np.frombuffer(known[key].vector, np.float32) for key in keys]), earlier


def load_encoder(model: str) -> Encoder:
    import torch  # noqa: PLC0415 - in the extra
    from sentence_transformers import SentenceTransformer  # noqa: PLC0415 - in the extra

    hub.configure_client()
    try:
        encoder = SentenceTransformer(model, device="cpu")
    except Exception as error:  # The hub's client and each file format have errors of their own.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise StudyError(
            f"the model {model} could not be loaded ({cause}). "
            "Give --model a name on the model hub or a folder that holds one."
        ) from error
    # Over twice as fast where the processor has the instructions, and far slower elsewhere.
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        encoder.to(torch.bfloat16)
    return partial(encoder.encode, batch_size=8, show_progress_bar=False)
