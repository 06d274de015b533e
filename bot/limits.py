"""Everything that could grow has a cap or an expiry. docs/limits.md lists them."""

MESSAGE_CHARACTERS = 4096
PASTED_CHARACTERS = 30_000
# The most that Telegram lets a bot download.
UPLOAD_BYTES = 20_000_000
UPLOAD_SECONDS = 60
OWN_RECIPES = 1000
OWN_RECIPES_BYTES = 4_000_000
NAME_CHARACTERS = 60
PANTRY_FOODS = 500
LOTS_PER_FOOD = 6
LIST_ITEMS = 200
STAPLES = 60
RESTRICTIONS = 100
SAVED_RECIPES = 200
NEVER_AGAIN = 500
RATINGS = 1000
MEALS_REMEMBERED = 200
UNDO_STEPS = 20
SEARCHES_REMEMBERED = 8
RESULTS = 200
# More than one batch of redelivered Telegram updates.
EVENTS_REMEMBERED = 128
GROUPS_PER_PERSON = 50
PEOPLE_PER_GROUP = 200
DINERS = 100
PLAN_DINNERS = 7
SERVINGS = 100
OPEN_INVITATIONS = 20
INVITATION_SECONDS = 7 * 86400
CATEGORY_SECONDS = 4 * 3600
BALLOT_SECONDS = 12 * 3600


class Refusal(Exception):
    """A request that cannot be met. The message is for the user, and nothing has changed."""


def check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise Refusal(f"That would be more than {most:,} {what}, so I changed nothing.")
