"""Asks Telegram about the token, privacy mode and the webhook.

It never calls getUpdates, which would interrupt a running bot.
"""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from telegram import User, WebhookInfo
from telegram.error import InvalidToken, TelegramError

from adapters.doctor.finding import Finding, explained, failure, fine, warning
from adapters.errors import StartError
from adapters.settings import Settings
from adapters.telegram.api import TOKEN_REJECTED, make_client
from adapters.telegram.timing import Timing

_RECENT = timedelta(hours=1)


async def check(settings: Settings) -> list[Finding]:
    if not settings.telegram_token:
        return []
    api_url = str(settings.telegram_api_url) if settings.telegram_api_url else None
    try:
        client = make_client(settings.telegram_token.get_secret_value(), api_url, Timing())
    except StartError as error:
        return [explained(error)]
    try:
        me, webhook = await client.get_me(), await client.get_webhook_info()
    except InvalidToken:
        return [explained(StartError(TOKEN_REJECTED))]
    except TelegramError as error:
        fix = "Check this machine's network, and PANTRYBOT_TELEGRAM_API_URL if it is set."
        return [failure(f"It cannot be reached ({client.describe(error)}).", fix)]
    finally:
        await client.request.shutdown()
    ours = str(settings.telegram_webhook_url or "")
    return [fine(f"The token is @{me.username}'s."), _groups(me), _delivery(webhook, ours)]


def _groups(me: User) -> Finding:
    if me.can_join_groups is False:
        return warning("The bot cannot be added to groups.", "Send /setjoingroups to @BotFather.")
    if me.can_read_all_group_messages:
        return warning(
            "Privacy mode is off, so all talk in its groups reaches this machine, and is dropped.",
            "None, if you want @mentions to work. Otherwise enable /setprivacy at @BotFather.",
        )
    return fine(
        "Privacy mode is on: in groups it hears commands and replies. For @mentions too, disable "
        "/setprivacy at @BotFather and add the bot to the group again."
    )


def _delivery(webhook: WebhookInfo, ours: str) -> Finding:
    # The path may be another program's secret.
    host = urlsplit(webhook.url).hostname
    if webhook.url and webhook.url != ours:
        return failure(
            f"Updates go to a webhook at {host}, which is not the one set here.",
            "If another program uses this token, stop it or make a new bot: `pantrybot run` takes "
            "its updates away. If the webhook is this bot's, set PANTRYBOT_TELEGRAM_WEBHOOK_URL.",
        )
    if not ours:
        return fine("No webhook is in the way of polling.")
    if not webhook.url:
        return warning(
            "The webhook is not registered.",
            "Start `pantrybot run`. If it is running, stop whatever polls with this token.",
        )
    failed = webhook.last_error_date
    if failed and datetime.now(UTC) - failed < _RECENT:
        report = failure if webhook.pending_update_count else warning
        return report(
            f"Its call to the webhook failed at {failed:%H:%M} UTC ({webhook.last_error_message}), "
            f"and {webhook.pending_update_count} updates are waiting.",
            "Have your proxy pass it to PANTRYBOT_TELEGRAM_WEBHOOK_ADDRESS, and check its "
            "certificate.",
        )
    return fine(f"Updates go to the webhook at {host}.")
