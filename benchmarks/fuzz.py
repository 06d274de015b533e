"""Fuzzes a parser with atheris: `python -m benchmarks.fuzz PARSER [SECONDS]`.

Anything but recipes or a SourceError is a crash. libFuzzer saves the input that caused it.
"""

import json
import random
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["search.sources"]):
    from search.sources.rows import SourceError
    from search.sources.uploads import read_upload

from tests.sources import samples

HANG_SECONDS = 20
_SAUCE, _STEW = samples.dishes(2)
_DISHES = [_SAUCE, _STEW._replace(uses=_SAUCE)]
_SHAPES = (
    samples.mealie_recipe,
    samples.tandoor_recipe,
    samples.paprika_recipe,
    samples.schema_recipe,
    samples.wikibooks_page,
    samples.plain_recipe,
)
_ODD_VALUES = [None, True, 0, -1, 1e308, 10**30, "", "x", "1/0", [], {}, [[]], [{}], {"name": {}}]

# The name under which each parser gets its input, and the inputs to start from.
PARSERS = {
    "pasted": (
        "a.txt",
        [
            "# Stew (serves 4)\nPrep: 5 min\nIngredients (for 2):\n- 2 eggs\n½\nleek\n"
            "Sauce ingredients:\nsalt\nMethod\n1. Boil.\nNotes\nGood.\nhttps://example.com",
            "Stew Serves 4 Ingredients: 2 eggs, beaten 1 leek (thin); salt. 1. Boil. 2. Eat.",
        ],
    ),
    "cooklang": (
        "a.cook",
        [
            samples.cooklang_recipe(_DISHES[1]),
            ">> serves: 2|4\n== A ==\n@?salt{=1%g}(fine) in #pot ~{5%min} \\@ [-x-] ./a.cook --y",
        ],
    ),
    "table": (
        "a.csv",
        [
            samples.as_csv(samples.table(_DISHES)),
            "Recipe;Qty;Unit;Ingredient;Time (h)\nStew;2;g;salt;1\n;1;;leek;\n",
            'title,ingredients,directions,NER\nA,"[""egg""]",[\'Mix\'],[]\nB,"a, b",1. c 2. d,\n',
        ],
    ),
    "json": (
        "a.json",
        [samples.mealie_tables(_DISHES), *([*map(shape, _DISHES)] for shape in _SHAPES)],
    ),
    "archive": (
        "a.zip",
        [
            samples.paprika(_DISHES),
            samples.zipped({"1.zip": samples.zipped({"a.cook": "@egg"}, 0)}, 0),
            samples.zipped({"a.tgz": samples.tarred({"a.cook": "@egg"})}, 0),
        ],
    ),
}


def mutated_json(data: bytes, most: int, seed: int) -> bytes:
    """Random bytes seldom stay JSON, so most changes swap one value for another."""
    chance = random.Random(seed)
    with suppress(ValueError, RecursionError, IndexError):
        slots, todo = [], [document := json.loads(data)]
        for holder in todo:
            if isinstance(holder, list | dict):
                names = [*holder] if isinstance(holder, dict) else range(len(holder))
                slots += [(holder, name) for name in names]
                todo += [holder[name] for name in names]
        if chance.random() < 0.8:
            holder, name = chance.choice(slots)
            other = chance.choice(chance.choice([_ODD_VALUES, todo]))
            holder[name] = json.loads(json.dumps(other))
            return json.dumps(document).encode()[:most]
    return atheris.Mutate(data, most)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in PARSERS:
        sys.exit(f"Name a parser: {', '.join(PARSERS)}")
    name, seeds = PARSERS[sys.argv[1]]
    seconds = int(sys.argv[2]) if len(sys.argv) > 2 else 600
    reported = 0

    def read(content: bytes) -> None:
        nonlocal reported
        with suppress(SourceError):
            list(read_upload(name, content).skipped.descriptions())
        if time.process_time() >= reported + 10:
            reported += 10
            print(f"{reported} CPU seconds", file=sys.stderr)

    with TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(samples.as_bytes(seed))
        options = [f"-max_total_time={seconds}", f"-timeout={HANG_SECONDS}", "-max_len=8192"]
        mutator = {"custom_mutator": mutated_json} if name.endswith(".json") else {}
        atheris.Setup([sys.argv[0], corpus, *options], read, **mutator)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
