"""Text search over a segment's titles and unresolved lines, with tantivy."""

from collections.abc import Iterable
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from search.foods.coverage import stems

_WRITER_BYTES = 100_000_000
_MOST_NAMING = 2000
# A word in fewer than this share of titles may be a typo that some author made too.
_RARE = 1e-5
IGNORED_WORDS = frozenset({"a", "an", "and", "the", "with", "of", "in", "recipe", "for"})


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("title")
    builder.add_text_field("unresolved")
    builder.add_unsigned_field("position", fast=True)
    return builder.build()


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
        index = tantivy.Index.open(str(folder))
        index.config_reader("Manual")
        self._schema, self._searcher = index.schema, index.searcher()

    def by_title(self, query: str, limit: int) -> list[int]:
        terms = [self._term(word) for word in stems(query).split() if word not in IGNORED_WORDS]
        if not terms:
            return []
        every = self._positions(Query.boolean_query([(Occur.Must, term) for term in terms]), limit)
        if every or len(terms) < 3:
            return every
        all_but_one = Query.boolean_query(
            [(Occur.Should, term) for term in terms], minimum_number_should_match=len(terms) - 1
        )
        return self._positions(all_but_one, limit)

    def naming(self, food: str) -> list[int]:
        words = stems(food).split()
        if not words:
            return []
        fields = [
            Query.phrase_query(self._schema, field, list(words))
            if len(words) > 1
            else Query.term_query(self._schema, field, words[0])
            for field in ("title", "unresolved")
        ]
        return self._positions(
            Query.boolean_query([(Occur.Should, q) for q in fields]), _MOST_NAMING
        )

    def _term(self, word: str) -> Query:
        exact = Query.term_query(self._schema, "title", word)
        titles = self._searcher.doc_freq("title", word)
        if len(word) < 4 or titles > _RARE * self._searcher.num_docs:
            return exact
        near = Query.fuzzy_term_query(self._schema, "title", word, 1 if len(word) < 7 else 2)
        return Query.boolean_query([(Occur.Should, exact), (Occur.Should, near)])

    def _positions(self, query: Query, limit: int) -> list[int]:
        addresses = [address for _, address in self._searcher.search(query, limit, False).hits]
        return [int(p or 0) for p in self._searcher.fast_field_values("position", addresses)]
