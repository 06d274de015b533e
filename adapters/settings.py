"""What the operator sets, in the environment or in `.env`. `.env.example` describes each."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    NonNegativeInt,
    PlainValidator,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from adapters.errors import StartError

PREFIX = "PANTRYBOT_"

_Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
_Level = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)]
_URL_PASSWORD = re.compile(r"(?<=://)[^:/]*:(.+)@|[?&]password=([^&]+)")
_WEBHOOK_SECRET = re.compile(r"[A-Za-z0-9_-]{1,256}")
_WEBHOOK_PORTS = (443, 80, 88, 8443)
_SHARDS = re.compile(r"(?:(\d+)(?: *[-–] *(\d+))? *(?:/|of) *)?(\d+)")


class Address(NamedTuple):
    """Where to listen."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Webhook(NamedTuple):
    url: str
    secret: SecretStr
    address: Address


class Shards(NamedTuple):
    """By default, as many as Discord advises, all in this process."""

    total: int | None = None
    ids: range | None = None


def _address(value: object) -> Address:
    """A port alone is on loopback."""
    words = str(value).removeprefix("http://").rstrip("/")
    try:
        parts = urlsplit(f"//{words}" if ":" in words else f"//:{words}")
        if parts.port and not parts.path:
            return Address(parts.hostname or "127.0.0.1", parts.port)
    except ValueError:
        pass
    raise ValueError("give a host and a port, such as 127.0.0.1:8080")


def _address_or_off(value: object) -> Address | None:
    return None if str(value).lower() in ("off", "false", "no", "none", "0") else _address(value)


def _shards(value: object) -> Shards:
    if isinstance(value, Shards):
        return value
    if match := _SHARDS.fullmatch(str(value)):
        total = int(match[3])
        first, last = int(match[1] or 0), int(match[2] or match[1] or total - 1)
        if first <= last < total:
            return Shards(total, range(first, last + 1))
    raise ValueError("give this process's shards, counted from 0, and the total, such as 0-3/8")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
    )

    telegram_token: SecretStr | None = None
    discord_token: SecretStr | None = None
    redis_url: SecretStr | None = None
    data_dir: _Folder = Field(default_factory=lambda: user_data_path("pantrybot", False))
    messages_per_minute: NonNegativeInt = 60
    public: bool = False
    log_level: _Level = "INFO"
    telegram_api_url: HttpUrl | None = None
    discord_api_url: HttpUrl | None = None
    telegram_webhook_url: HttpUrl | None = None
    telegram_webhook_secret: SecretStr | None = None
    telegram_webhook_address: Annotated[Address, NoDecode, PlainValidator(_address)] = Address(
        "127.0.0.1", 8080
    )
    discord_shards: Annotated[Shards, NoDecode, PlainValidator(_shards)] = Shards()
    metrics_address: Annotated[Address | None, NoDecode, PlainValidator(_address_or_off)] = Address(
        "127.0.0.1", 9464
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A pasted value often brings a space or a line end with it."""
        bare = {name: v.strip() if isinstance(v, str) else v for name, v in values.items()}
        return {name: value for name, value in bare.items() if value != ""}

    @field_validator("telegram_webhook_url")
    @classmethod
    def _telegram_can_call(cls, url: HttpUrl | None, others: ValidationInfo) -> HttpUrl | None:
        # A Bot API server of one's own calls any port, and plain HTTP too.
        is_strict = not others.data.get("telegram_api_url")
        if url and is_strict and (url.scheme != "https" or url.port not in _WEBHOOK_PORTS):
            raise ValueError("Telegram calls only https addresses, on port 443, 80, 88 or 8443")
        return url

    @field_validator("telegram_webhook_secret")
    @classmethod
    def _guards_webhook(cls, secret: SecretStr | None, others: ValidationInfo) -> SecretStr | None:
        is_valid = secret and _WEBHOOK_SECRET.fullmatch(secret.get_secret_value())
        if others.data.get("telegram_webhook_url") and not is_valid:
            raise ValueError(
                "a webhook needs a secret of up to 256 letters, digits, _ and -, "
                "such as `openssl rand -hex 32` prints"
            )
        return secret

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            # The error's own text quotes the value, which may be a secret.
            first = error.errors()[0]
            name = PREFIX + str(first["loc"][0]).upper()
            fault = first["msg"].removeprefix("Value error, ")
            raise StartError(f"Correct {name} in the environment or .env: {fault}.") from None
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            raise StartError(f"Cannot read .env: {cause}. Correct or remove it.") from None

    @property
    def webhook(self) -> Webhook | None:
        url, secret = self.telegram_webhook_url, self.telegram_webhook_secret
        return Webhook(str(url), secret, self.telegram_webhook_address) if url and secret else None

    @property
    def secrets(self) -> list[str]:
        """Everything that must never be printed."""
        hidden = (self.telegram_token, self.discord_token, self.telegram_webhook_secret)
        tokens = [each.get_secret_value() for each in hidden if each]
        url = self.redis_url.get_secret_value() if self.redis_url else ""
        passwords = ["".join(found) for found in _URL_PASSWORD.findall(url)]
        return [*tokens, *passwords, *map(unquote, passwords)]
