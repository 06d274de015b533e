"""Text search over a segment's titles and unresolved lines, with tantivy."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import tantivy
from tantivy import Occur, Query

from search.foods.coverage import stems

_WRITER_BYTES = 100_000_000
_MOST_NAMING = 2000
# A word in fewer than this share of titles may be a typo that some author made too.
_RARE = 1e-5
# So may any word of a name that finds fewer titles than this.
_FEW_TITLES = 5
_IGNORED_WORDS = frozenset({"a", "an", "and", "n", "the", "with", "of", "in", "recipe", "for"})
_MOST_WORDS, _LONGEST_WORD = 12, 30


def telling_words(title: str) -> list[str]:
    return [word for word in stems(title).split() if word not in _IGNORED_WORDS]


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("title")
    builder.add_text_field("unresolved")
    builder.add_unsigned_field("position", fast=True)
    return builder.build()


def _all(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _any(queries: list[Query], least: int = 1) -> Query:
    clauses = [(Occur.Should, query) for query in queries]
    return Query.boolean_query(clauses, minimum_number_should_match=least)


class TitleWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._writer = tantivy.Index(_schema(), str(folder)).writer(_WRITER_BYTES, 1)
        self._position = 0

    def add(self, texts: Iterable[tuple[str, str]]) -> None:
        for title, unresolved in texts:
            document = tantivy.Document()
            document.add_text("title", title)
            document.add_text("unresolved", unresolved)
            document.add_unsigned("position", self._position)
            self._writer.add_document(document)
            self._position += 1

    def close(self) -> None:
        self._writer.commit()
        self._writer.wait_merging_threads()


class Titles:
    def __init__(self, folder: Path) -> None:
        try:
            self._open(folder)
        except ValueError as error:
            if "Lockfile" not in str(error):
                raise
            # tantivy takes a lock even to read, so a read-only folder is opened through links.
            with TemporaryDirectory() as links:
                for file in folder.absolute().iterdir():
                    if file.suffix != ".lock":
                        Path(links, file.name).symlink_to(file)
                self._open(Path(links))

    def _open(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("Manual")
        self._schema, self._searcher = index.schema, index.searcher()

    def by_title(self, query: str, limit: int) -> list[int]:
        words = telling_words(query)[:_MOST_WORDS]
        if not words:
            return []
        terms = [self._term(word) for word in words]
        # "Meat loaf" is also written "meatloaf".
        joined = [
            _all([*terms[:at], self._exact(words[at] + words[at + 1]), *terms[at + 2 :]])
            for at in range(len(words) - 1)
            if self._titles_with(words[at] + words[at + 1])
        ]
        every = self._positions(_any([_all(terms), *joined]), limit)
        if len(every) < min(limit, _FEW_TITLES):
            near = self._positions(_all([self._near(word) for word in words]), limit)
            every = list(dict.fromkeys(every + near))[:limit]
        if every or len(terms) < 3:
            return every
        return self._positions(_any(terms, len(terms) - 1), limit)

    def naming(self, food: str) -> list[int]:
        words = stems(food).split()
        if not words:
            return []
        fields = [self._exact(*words, field=field) for field in ("title", "unresolved")]
        return self._positions(_any(fields), _MOST_NAMING)

    def _exact(self, *words: str, field: str = "title") -> Query:
        if len(words) > 1:
            return Query.phrase_query(self._schema, field, list(words))
        return Query.term_query(self._schema, field, words[0])

    def _titles_with(self, word: str) -> int:
        return self._searcher.doc_freq("title", word)

    def _term(self, word: str) -> Query:
        is_common = self._titles_with(word) > _RARE * self._searcher.num_docs
        return self._exact(word) if is_common else self._near(word)

    def _near(self, word: str) -> Query:
        if not 3 <= len(word) <= _LONGEST_WORD:
            return self._exact(word)
        near = Query.fuzzy_term_query(self._schema, "title", word, 1 if len(word) < 7 else 2)
        halves = [(word[:at], word[at:]) for at in range(3, len(word) - 2)]
        split = [self._exact(*two) for two in halves if all(map(self._titles_with, two))]
        return _any([self._exact(word), near, *split])

    def _positions(self, query: Query, limit: int) -> list[int]:
        addresses = [address for _, address in self._searcher.search(query, limit, False).hits]
        return [int(p or 0) for p in self._searcher.fast_field_values("position", addresses)]
