"""Settings that load without complaint, and are still not what the operator meant."""

import os
import re
import stat
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values

from adapters.doctor.finding import Finding, failure, fine, warning
from adapters.settings import PREFIX, Settings

_FILE = Path(".env")
_KNOWN = [name.upper() for name in Settings.model_fields]
# Anything else may be a token that was pasted onto a name.
_SAFE_TO_SHOW = re.compile(r"[A-Za-z_-]{1,50}")
_SAME_PREFIX = 0.85


def check(settings: Settings) -> list[Finding]:
    in_file = dotenv_values(_FILE, encoding="utf-8-sig") if _FILE.is_file() else {}
    findings = [
        finding
        for name in sorted({*os.environ, *in_file})
        if (finding := _misspelt(name, is_in_file=name in in_file))
    ]
    findings += [
        failure(f"{name} has no = in .env.", f"Write it as {name}=value.")
        for name, value in in_file.items()
        if value is None and name.removeprefix(PREFIX) in _KNOWN
    ]
    has_secret = any(secret in str(in_file.values()) for secret in settings.secrets)
    if has_secret and _FILE.stat().st_mode & stat.S_IROTH:
        findings.append(warning("Other users can read the secrets in .env.", "chmod 600 .env"))
    if not (settings.telegram_token or settings.discord_token):
        findings.append(
            warning(
                "No token is set, so only `pantrybot chat` works.",
                f"Set {PREFIX}TELEGRAM_TOKEN or {PREFIX}DISCORD_TOKEN in the environment or .env.",
            )
        )
    who = "open to anyone" if settings.public else "private"
    return findings or [fine(f"All are valid. The bot is {who}.")]


def _misspelt(name: str, is_in_file: bool) -> Finding | None:
    upper = name.upper()
    shown = name if _SAFE_TO_SHOW.fullmatch(name) else f"A name that starts with {name[:10]}"
    if upper.startswith(PREFIX):
        if (rest := upper.removeprefix(PREFIX)) in _KNOWN:
            return None
        if meant := get_close_matches(rest, _KNOWN, 1):
            return failure(f"{shown} is not a setting.", f"Rename it to {PREFIX}{meant[0]}.")
        # Kubernetes, for one, sets such names for a service called pantrybot.
        return warning(f"{shown} is not a setting.", "Remove it; .env.example lists them all.")
    # With no prefix, a name in the environment is probably another program's.
    if is_in_file and upper in _KNOWN:
        return warning(f"{name} in .env is ignored.", f"Rename it to {PREFIX}{upper}.")
    start = upper[: len(PREFIX)]
    if get_close_matches(start, [PREFIX], 1, _SAME_PREFIX) and (
        meant := get_close_matches(upper, [PREFIX + known for known in _KNOWN], 1, _SAME_PREFIX)
    ):
        return failure(f"{shown} is not a setting.", f"Rename it to {meant[0]}.")
    return None
