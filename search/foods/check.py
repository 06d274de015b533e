"""Lists what is wrong with the foods files: `python -m search.foods.check`."""

import sys

from search.foods.entries import LexiconError, builtin_files, read_entries
from search.foods.text import plural, singular, words

written = []
for path in builtin_files():
    try:
        written += list(read_entries(path))
    except LexiconError as error:
        print(error)
owner = {}
for item in written:
    for name in (item.name, *item.entry.names):
        other = owner.setdefault(words(name), item)
        if other is not item:
            print(
                f"{item.file}: [{item.name}] claims {name!r}, as does [{other.name}] in {other.file}"
            )
for key, item in list(owner.items()):
    for last in (plural(key[-1]), singular(key[-1])) if key else ():
        owner.setdefault((*key[:-1], last), item)
for item in written:
    e = item.entry
    for name in (*([e.parent] if e.parent else []), *e.yields, *e.swaps, *e.made_from):
        if words(name) not in owner:
            print(f"{item.file}: [{item.name}] refers to unknown {name!r}")
print(len(written), "foods", file=sys.stderr)
