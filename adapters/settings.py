"""What the operator sets, in the environment or in `.env`. `.env.example` describes each."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    NonNegativeInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from adapters.errors import StartError

PREFIX = "PANTRYBOT_"

_Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
_Level = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)]
_URL_PASSWORD = re.compile(r"(?<=://)[^:/]*:(.+)@|[?&]password=([^&]+)")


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

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A pasted value often brings a space or a line end with it."""
        bare = {name: v.strip() if isinstance(v, str) else v for name, v in values.items()}
        return {name: value for name, value in bare.items() if value != ""}

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            # The error's own text quotes the value, which may be a secret.
            first = error.errors()[0]
            name = PREFIX + str(first["loc"][0]).upper()
            raise StartError(
                f"Correct {name} in the environment or .env: {first['msg']}."
            ) from None
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            raise StartError(f"Cannot read .env: {cause}. Correct or remove it.") from None

    @property
    def secrets(self) -> list[str]:
        """Everything that must never be printed."""
        tokens = [t.get_secret_value() for t in (self.telegram_token, self.discord_token) if t]
        url = self.redis_url.get_secret_value() if self.redis_url else ""
        passwords = ["".join(found) for found in _URL_PASSWORD.findall(url)]
        return [*tokens, *passwords, *map(unquote, passwords)]
