import shutil
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

from adapters.cli import study
from adapters.cli.arguments import parser
from adapters.errors import StartError
from adapters.settings import Settings
from search.recipe import Recipe
from search.study.comparison import compare
from search.study.embedding import embed
from search.study.errors import StudyError
from search.study.fitting import fit, saved_fit
from search.study.methods import Setup
from search.study.page import render
from search.study.sample import document, draw
from search.study.storage import Storage
from search.study.survey import survey

EXTRA = {"bertopic", "corextopic", "matplotlib", "sklearn", "top2vec", "torch"}
MARKUP = '<script src="//example.com/x"></script>{{ 7 * 7 }} & $5'


@pytest.fixture
def run(tmp_path, library, monkeypatch, capsys):
    """Runs a command on the starter cookbook, as if the extra were not installed."""
    for name in EXTRA | {name for name in sys.modules if name.partition(".")[0] in EXTRA}:
        monkeypatch.setitem(sys.modules, name, None)
    library.sources()
    shutil.copytree(library.folder, tmp_path / "recipes")

    def command(name, *options):
        arguments = parser().parse_args(["recipes", name, *options])
        getattr(study, name)(Settings(data_dir=tmp_path), arguments)
        return capsys.readouterr().out.splitlines()

    return command


@pytest.fixture
def setup_of(tmp_path, analyst):
    def make(titles, seed=0, tags=()):
        recipes = [Recipe(title, ["1 leek"], tags=list(tags)) for title in titles]
        documents = [document(recipe, analyst) for recipe in recipes]
        return Setup(documents, seed, "model", analyst, Storage(tmp_path))

    return make


def test_a_missing_extra_or_a_small_corpus_gets_a_line_and_the_rest_still_runs(run):
    lines = run("topics", "--sample", "100")
    [lacking] = [line for line in lines if "[study]" in line]
    assert lacking.startswith("Skipped kmeans, lda, corex, corex-anchored, bertopic: ")
    assert "Skipped top2vec-raw: it needs 200 recipes, and the sample has 100." in lines
    [heading] = [at for at, line in enumerate(lines) if line.startswith("Method")]
    assert lines[heading + 1].startswith("pantrybot's categories")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("report", r"No report: the study extra is not installed.*\[study\]"),
        ("report --output no/such/folder/report.html", "a folder that exists"),
        ("topics --methods lda,word2vec", "no method 'word2vec'.*bertopic"),
        ("topics --sample 0", "1 or more"),
        ("topics --seed -1", "from 0"),
        ("topics --sample 3 --methods top2vec", "No method ran"),
    ],
)
def test_a_command_that_cannot_run_says_why(run, words, message):
    with pytest.raises(StartError, match=message):
        run(*words.split())


def test_the_sample_depends_on_the_seed_and_not_on_the_order():
    recipes = [(number, Recipe(str(number), [])) for number in range(100)]
    assert draw(recipes, 10, 1) == draw(reversed(recipes), 10, 1) != draw(recipes, 10, 2)
    assert len(draw(recipes, 500, 1)) == 100


def test_a_saved_result_serves_only_the_same_sample_and_seed(setup_of, tmp_path):
    result = fit("categories", setup_of(["soup", "pie"]))
    assert saved_fit("categories", setup_of(["soup", "pie"])) == result
    assert not saved_fit("categories", setup_of(["soup", "pie"], seed=1))
    assert not saved_fit("categories", setup_of(["soup", "dip"]))
    [file] = (tmp_path / "study").iterdir()
    file.write_bytes(file.read_bytes()[:-3])
    assert not saved_fit("categories", setup_of(["soup", "pie"]))


def test_our_categories_are_scored_without_the_publishers_tags(setup_of):
    tagged = fit("categories", setup_of(["Monday special"], tags=["Salad"]))
    assert "salad" not in tagged.names


def test_an_interrupted_embedding_resumes_where_it_stopped(tmp_path):
    texts, batches = ["x" * length for length in range(600, 0, -1)], []

    def encode(batch):
        batches.append(len(batch))
        if len(batches) == 2:
            raise StudyError("interrupted")
        return np.array([[len(text), 1] for text in batch], np.float32)

    with pytest.raises(StudyError):
        embed(texts, "model", Storage(tmp_path), lambda _model: encode)
    vectors, _ = embed(texts, "model", Storage(tmp_path), lambda _model: encode)
    assert vectors[:, 0].tolist() == list(map(len, texts))
    assert batches[0] + batches[2] == 600


def test_lengths_are_of_every_recipe_and_the_rest_of_a_sample(analyst):
    recipes = [Recipe("Soup", ["1 leek"], ["Wash the leeks. Pat dry."])] * 40
    recipes.append(Recipe("Feast", ["1 leek"] * 30, ["Wash the leeks."]))
    found = survey(enumerate(recipes), analyst, size=10)
    lines = found.lengths[0]
    assert (found.recipes, lines.quantile(0.5), lines.outliers) == (41, 1, 1)
    assert max(lines.longest) == (30, "Feast")
    assert found.foods.totals.tolist() == [10]
    assert set(found.phrases[1]) == {"wash leek", "pat dry"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_recipe_text_stays_text_in_a_page_that_asks_for_nothing(analyst, setup_of):
    setup = setup_of(["Leek soup"])
    fit("categories", setup)
    surveyed = survey([(1, Recipe(MARKUP, ["1 leek"]))], analyst)
    comparison = compare(setup, 1)
    comparison.results[0].topics[0].name = MARKUP
    page = Page(render(surveyed, comparison, {"lengths": b"<svg/>"}))
    assert "script" not in page.tags
    # As the longest recipe, and as a topic's name.
    assert page.texts.count(MARKUP) == 2
    assert "img" in page.tags
    assert all(address.startswith(("data:", "#")) for address in page.addresses)


def test_without_top2vec_the_line_names_its_installer(run):
    lines = run("topics", "--sample", "250", "--methods", "categories,top2vec")
    assert sum("deploy/install-top2vec" in line for line in lines) == 2
