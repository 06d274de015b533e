"""Turns a reader's rows into recipes, and keeps count of those left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from search.recipe import Recipe
from search.sources import subrecipes
from search.sources.cleaning import clean
from search.sources.rows import MalformedError, Place, Row, SourceError

_PLACES_SHOWN = 10
_LONGEST_PLACE = 80
_REASONS_IN_AN_ERROR = 3


class Skipped:
    """The rows left out, by reason."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.first_places: defaultdict[str, list[Place]] = defaultdict(list)

    @property
    def total(self) -> int:
        return self.counts.total()

    def note(self, reason: str, place: Place) -> None:
        self.counts[reason] += 1
        if self.counts[reason] <= _PLACES_SHOWN and place:
            self.first_places[reason].append(place)

    def descriptions(self) -> Iterator[str]:
        for reason, count in self.counts.most_common():
            places = self.first_places.get(reason)
            if not places:
                yield f"{reason}: {count}"
                continue
            label = f"line{'s' * (count > 1)} " * isinstance(places[0], int)
            shown = ", ".join(str(place)[-_LONGEST_PLACE:] for place in places)
            # A file's name need not be text.
            shown = shown.encode(errors="replace").decode()
            yield f"{reason}: {count} ({label}{shown}{', ...' * (count > _PLACES_SHOWN)})"


def recipes_of(rows: Iterable[Row], skipped: Skipped) -> Iterator[Recipe]:
    """Raises SourceError, perhaps at the very end, if none of them should be used."""
    has_any = False
    for place, fields in subrecipes.resolved(rows):
        try:
            if isinstance(fields, str):
                raise MalformedError(fields)
            recipe = clean(fields)
        except MalformedError as error:
            skipped.note(str(error), place)
        else:
            has_any = True
            yield recipe
    if not has_any:
        reasons = "; ".join([*skipped.descriptions()][:_REASONS_IN_AN_ERROR])
        raise SourceError(
            f"it has no usable recipe: {reasons}"
            if reasons
            else "it is empty, or has no recipe in a format that I know"
        )
