"""Asks Discord about the token. It never connects to the gateway, where starts are counted."""

from http import HTTPStatus
from importlib.metadata import version

import httpx
from discord.http import Route

from adapters.doctor.finding import Finding, failure, fine, warning
from adapters.settings import Settings

_PORTAL = "https://discord.com/developers/applications"
_REJECTED = failure(
    "It does not accept PANTRYBOT_DISCORD_TOKEN.",
    f"Choose Reset Token on the Bot page at {_PORTAL}, and copy the new one.",
)
_TIMEOUT_SECONDS = 10
_FEW_STARTS = 300


def check(settings: Settings) -> list[Finding]:
    if not settings.discord_token:
        return []
    token = settings.discord_token.get_secret_value()
    if not (token.isascii() and token.isprintable()):
        return [_REJECTED]
    # Discord asks for this form of agent, and discord.py takes no proxy from the environment.
    agent = f"DiscordBot (https://github.com/Rapptz/discord.py, {version('discord.py')})"
    client = httpx.Client(
        base_url=str(settings.discord_api_url or Route.BASE),
        headers={"Authorization": f"Bot {token}", "User-Agent": agent},
        timeout=_TIMEOUT_SECONDS,
        mounts={"all://": httpx.HTTPTransport()},
    )
    try:
        with client:
            me, application, gateway = (
                client.get(path).raise_for_status().json()
                for path in ("users/@me", "oauth2/applications/@me", "gateway/bot")
            )
    except (httpx.HTTPError, ValueError) as error:
        status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else None
        if status == HTTPStatus.UNAUTHORIZED:
            return [_REJECTED]
        fix = "Check this machine's network, and PANTRYBOT_DISCORD_API_URL if it is set."
        return [failure(f"It cannot be reached ({status or type(error).__name__}).", fix)]

    findings = [fine(f"The token is {me['username']}'s.")]
    if application.get("interactions_endpoint_url"):
        findings.append(
            failure(
                "Commands and button presses go to a web address, and never reach the bot.",
                f"Empty Interactions Endpoint URL under General Information at {_PORTAL}.",
            )
        )
    if (left := gateway["session_start_limit"]["remaining"]) < _FEW_STARTS:
        findings.append(
            warning(
                f"It allows only {left} more connections today, and then resets the token.",
                "Read the bot's log for what keeps restarting it.",
            )
        )
    return findings
