"""Lists what is wrong with the lexicon: `python -m search.foods.check [YOUR_FOODS.toml]`.

Loading already refuses unreadable files, unknown references and cycles. The faults found here
leave a lexicon that loads and then misleads.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from search.foods import vocabulary
from search.foods.entries import LexiconError
from search.foods.lexicon import Food, Lexicon, spellings
from search.foods.text import words


def problems(lexicon: Lexicon) -> list[str]:
    found = [*_names_claimed_twice(lexicon), *_vocabulary_problems(lexicon)]
    for food in lexicon.foods:
        faults = (*_missing_facts(lexicon, food), *_allergen_problems(lexicon, food))
        found += [f"{_where(lexicon, food)} {fault}" for fault in faults]
    return found


def _where(lexicon: Lexicon, food: Food) -> str:
    return f"{lexicon.written[food.number].file}: [{food.name}]"


def _names_claimed_twice(lexicon: Lexicon) -> Iterator[str]:
    """A name that one food has in writing may be another's plural: "pepper" and "peppers"."""
    written: dict[tuple[str, ...], Food] = {}
    inflected: dict[tuple[str, ...], Food] = {}
    names = [(food, name) for food in lexicon.foods for name in (food.name, *food.entry.names)]
    for food, name in names:
        if not words(name):
            yield f"{_where(lexicon, food)} has a name with no word in it: {name!r}"
        elif (other := written.setdefault(words(name), food)) is not food:
            yield f"{_where(lexicon, food)} claims {name!r}, as does {_where(lexicon, other)}"
    for key, food in written.items():
        for form in spellings(key):
            if form not in written and (other := inflected.setdefault(form, food)) is not food:
                yield f"{_where(lexicon, food)} claims {' '.join(form)!r}, as does [{other.name}]"


def _missing_facts(lexicon: Lexicon, food: Food) -> Iterator[str]:
    entry = food.entry
    for fact in ("role", "aisle", "keeps", "usda"):
        if getattr(entry, fact) is None:
            yield f"has no {fact}"
    for number in (entry.usda, entry.usda_cooked, entry.usda_dried):
        if number and number not in lexicon.nutrients:
            yield f"has no row for {number} in nutrients.csv; run search.foods.derive"


def _allergen_problems(lexicon: Lexicon, food: Food) -> Iterator[str]:
    entry, parent = food.entry, food.parent
    inherited: set[str] = set()
    if parent:
        inherited.update(parent.entry.contains if parent.entry.broad else parent.tags)
    if lost := inherited - food.tags - set(entry.free_of):
        yield f"loses its parent's {_listed(lost)} without saying so in free_of"
    kind = next((kind for kind in (food, *food.ancestors) if kind.entry.made_from), food)
    sources = lexicon.referred(kind, kind.entry.made_from) + food.kinds * bool(entry.broad)
    inherited.update(*(other.tags for other in sources))
    inherited.update(*(above.entry.contains for above in food.ancestors))
    if needless := set(entry.free_of) - inherited:
        yield f"is free_of {_listed(needless)}, which it would not contain anyway"
    if both := set(entry.free_of) & set(entry.contains):
        yield f"both contains and is free_of {_listed(both)}"


def _vocabulary_problems(lexicon: Lexicon) -> Iterator[str]:
    for word in sorted(vocabulary.PLAIN_WORDS):
        if (food := lexicon.names.get((word,))) and food.tags:
            yield f"plain_words.txt: {word!r} names [{food.name}], which has {_listed(food.tags)}"
    lists = (*vocabulary.IMPLIED.values(), *vocabulary.AMBIGUOUS.values())
    by_measure = (*vocabulary.BY_THE_TEASPOON.items(), *vocabulary.BY_THE_CUP.items())
    for name in (name for names in (*lists, *by_measure) for name in names):
        if not lexicon.find(name):
            yield f"words.toml: refers to unknown {name!r}"


def _listed(tags: Iterable[str]) -> str:
    return ", ".join(sorted(tags))


def main(arguments: list[str]) -> int:
    own_file = Path(arguments[0]) if arguments else None
    if own_file and not own_file.is_file():
        print(f"{own_file} is not a file.")
        return 1
    try:
        lexicon = Lexicon.load(own_file)
    except LexiconError as error:
        print(error)
        return 1
    found = problems(lexicon)
    print(*found, f"{len(lexicon.foods):,} foods, {len(found)} problems", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
