"""The topic models. Each imports its own library, so that a missing one stops no other."""
# ruff: noqa: PLC0415

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from search.labels.labeller import FEWEST_TO_FIT, MOST_TO_FIT
from search.labels.model import Model
from search.labels.profile import Analyst
from search.study.embedding import embed, load_encoder
from search.study.errors import StudyError
from search.study.sample import Document, digest
from search.study.stopwatch import Seconds
from search.study.storage import Storage

TOPICS = 50
_VOCABULARY = 5000
_ANCHORS_PER_TOPIC, _ANCHOR_STRENGTH = 5, 3
_NO_TOPIC = -1

# Each group lists its recipes by their place in the sample. Groups may overlap.
Groups = list[list[int]]


@dataclass
class Setup:
    documents: list[Document]
    seed: int
    model: str
    analyst: Analyst
    storage: Storage

    @cached_property
    def sample_digest(self) -> str:
        return digest(self.seed, [document.raw_text for document in self.documents])

    @cached_property
    def clean_texts(self) -> list[str]:
        return [document.clean_text for document in self.documents]

    @cached_property
    def anchors(self) -> list[list[str]]:
        """For each category, the commonest last words of titles that name it."""
        heads = Counter(document.clean_title.rpartition(" ")[2] for document in self.documents)
        by_category = defaultdict(list)
        for word, _ in heads.most_common():
            if category := self.analyst.labels.category_named(word):
                by_category[category].append(word)
        return [words[:_ANCHORS_PER_TOPIC] for words in by_category.values()][:TOPICS]


class Clustering(NamedTuple):
    groups: Groups
    # Where the method placed each recipe, if it works in a space.
    vectors: NDArray[Any] | None = None
    earlier: Seconds = Seconds()
    # For groups that come with names.
    names: list[str] | None = None


class Method(NamedTuple):
    title: str
    fit: Callable[[Setup], Clustering]
    fewest_recipes: int = 2 * TOPICS
    # A saved result is out of date once this changes, or the sample or the seed does.
    inputs: Callable[[Setup], object] = lambda _setup: None


def _grouped(labels: Iterable[int]) -> Groups:
    groups = defaultdict(list)
    for at, label in enumerate(labels):
        if label != _NO_TOPIC:
            groups[label].append(at)
    return list(groups.values())


def _word_counts(setup: Setup) -> tuple[Any, list[str]]:
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=str.split, min_df=2, max_df=0.9, max_features=_VOCABULARY)
    return counter.fit_transform(setup.clean_texts), counter.get_feature_names_out().tolist()


def _kmeans(setup: Setup) -> Clustering:
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    foods = TfidfVectorizer(analyzer=list, max_features=_VOCABULARY).fit_transform(_foods(setup))
    labels = KMeans(TOPICS, n_init=3, random_state=setup.seed).fit_predict(foods)
    return Clustering(_grouped(labels), foods)


def _lda(setup: Setup) -> Clustering:
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(TOPICS, max_iter=20, random_state=setup.seed)
    mixtures = model.fit_transform(_word_counts(setup)[0])
    return Clustering(_grouped(mixtures.argmax(axis=1)))


def _umap_settings(seed: int) -> dict[str, Any]:
    """The defaults of Top2Vec and BERTopic, which leave the seed out."""
    return {"n_neighbors": 15, "n_components": 5, "metric": "cosine", "random_state": seed}


def _top2vec(texts: Callable[[Setup], list[str]], setup: Setup) -> Clustering:
    if not find_spec("top2vec"):
        raise StudyError("it is not installed. In pantrybot's folder, run deploy/install-top2vec.")
    from top2vec import Top2Vec

    try:
        model = Top2Vec(
            texts(setup),
            embedding_model="doc2vec",
            speed="fast-learn",
            # Its default of 50 leaves a small corpus no words.
            min_count=min(max(len(setup.documents) // 400, 2), 50),
            # With more threads, Doc2Vec's result differs from run to run.
            workers=1,
            umap_args=_umap_settings(setup.seed),
            verbose=False,
        )
    except ValueError as error:
        # How it fails when HDBSCAN finds no cluster.
        if "at least one array" not in str(error):
            raise
        return Clustering([])
    return Clustering(_grouped(model.doc_top), model.document_vectors)


def _bertopic(setup: Setup) -> Clustering:
    texts = [document.embedded_text for document in setup.documents]
    vectors, earlier = embed(texts, setup.model, setup.storage, load_encoder)

    # These take a minute to import, which a mistyped model should not wait for.
    from bertopic import BERTopic
    from umap import UMAP

    model = BERTopic(umap_model=UMAP(min_dist=0.0, **_umap_settings(setup.seed)))
    labels, _ = model.fit_transform(texts, vectors)
    return Clustering(_grouped(labels), vectors, earlier)


def _corex(setup: Setup, *, anchored: bool) -> Clustering:
    from corextopic.corextopic import Corex
    from scipy.sparse import csr_matrix

    counts, words = _word_counts(setup)
    anchors = None
    if anchored:
        # CorEx prints a warning for each anchor that it does not know.
        known = ([word for word in anchor if word in words] for anchor in setup.anchors)
        if not (anchors := list(filter(None, known))):
            raise StudyError("no title names a category, so there are no anchors.")
    model = Corex(n_hidden=TOPICS, seed=setup.seed)
    model.fit(
        csr_matrix(counts > 0), words=words, anchors=anchors, anchor_strength=_ANCHOR_STRENGTH
    )
    return Clustering([np.flatnonzero(topic).tolist() for topic in model.labels.T])


def _categories(setup: Setup) -> Clustering:
    # Tags score every method, so the labeller neither sees them nor learns from them.
    recipes = [replace(document.recipe, tags=[]) for document in setup.documents]
    model = setup.analyst.fit(recipes[:MOST_TO_FIT]) if len(recipes) >= FEWEST_TO_FIT else Model()
    analyst = setup.analyst.with_model(model)
    groups = defaultdict(list)
    for at, recipe in enumerate(recipes):
        for category in analyst.profile(recipe).categories:
            groups[category].append(at)
    return Clustering(list(groups.values()), names=list(groups))


def _foods(setup: Setup) -> list[list[str]]:
    return [document.foods for document in setup.documents]


def _raw(setup: Setup) -> list[str]:
    return [document.raw_text for document in setup.documents]


def _clean(setup: Setup) -> list[str]:
    return setup.clean_texts


def _own_anchors(setup: Setup) -> str:
    return setup.analyst.version


# The quick ones first.
METHODS = {
    "categories": Method("pantrybot's categories", _categories, 1, _own_anchors),
    "kmeans": Method("K-means", _kmeans),
    "lda": Method("LDA", _lda),
    "corex": Method("CorEx", partial(_corex, anchored=False)),
    "corex-anchored": Method(
        "CorEx, anchored", partial(_corex, anchored=True), inputs=lambda setup: setup.anchors
    ),
    "top2vec-raw": Method("Top2Vec, raw text", partial(_top2vec, _raw), 200),
    "top2vec-clean": Method("Top2Vec, clean text", partial(_top2vec, _clean), 200),
    "bertopic": Method("BERTopic", _bertopic, inputs=lambda setup: setup.model),
}
