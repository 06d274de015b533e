"""The report's figures, as SVG."""

import io
import warnings
from collections import Counter
from collections.abc import Sequence

import matplotlib
import networkx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox
from sklearn.manifold import TSNE

from search.study.comparison import Comparison, Map, Result
from search.study.measures import Incidence
from search.study.survey import Lengths, Survey

_WIDTH = 11
_GREEN, _ORANGE, _GREY = "#2f7d5b", "#c8632b", "#b8bcb9"
_PALETTE = [*matplotlib.color_sequences["tab10"][:7], *matplotlib.color_sequences["Dark2"][:7]]
_LABEL_BOX = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
_BINS, _HEAT_FOODS, _NETWORK_FOODS, _LINKS, _NAMED_TOPICS, _LONGEST_LABEL = 50, 25, 60, 3, 28, 30


def draw_all(survey: Survey, comparison: Comparison | None) -> dict[str, bytes]:
    """By name; a figure with nothing to show is left out."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rc("text", parse_math=False)
        matplotlib.rc("axes.spines", top=False, right=False)
        # The browser sets the text, and has scripts that matplotlib's font lacks.
        matplotlib.rc("svg", fonttype="none", hashsalt="pantrybot")
        warnings.filterwarnings("ignore", "Glyph")
        figures = {"lengths": _lengths(survey.lengths), "zipf": _zipf(survey)}
        if len(survey.foods.names) > 1:
            figures |= {"network": _network(survey.foods), "heat": _heat(survey.foods)}
        if comparison:
            figures["violins"] = _violins(comparison.results)
            figures["overlap"] = _overlap(comparison.results)
            if comparison.map:
                figures["map"] = _map(comparison.map)
        return {name: _svg(figure) for name, figure in figures.items()}


def _svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _figure(height: float, columns: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure((_WIDTH, height), layout="constrained")
    return figure, [figure.add_subplot(1, columns, at + 1) for at in range(columns)]


def _label(text: str) -> str:
    # A control character would make the whole figure invalid XML.
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _lengths(lengths: list[Lengths]) -> Figure:
    figure, panels = _figure(3, len(lengths))
    for axes, kind in zip(panels, lengths, strict=True):
        step = kind.fence // _BINS + 1
        edges = np.arange(0, kind.fence + step + 1, step) - 0.5
        axes.hist(list(kind.counts), edges.tolist(), weights=[*kind.counts.values()], color=_GREEN)
        axes.axvline(kind.quantile(0.5), color=_ORANGE, label="Median")
        axes.set_xlabel(kind.name)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    panels[0].set_ylabel("Recipes")
    panels[0].legend(frameon=False)
    return figure


def _zipf(survey: Survey) -> Figure:
    figure, panels = _figure(4, 2)
    series = {"Foods": survey.foods.totals.tolist(), "Words": list(survey.phrases[0].values())}
    for axes, (name, counts) in zip(panels, series.items(), strict=True):
        axes.set(title=name, xlabel="Rank", ylabel="Frequency")
        if counts:
            ranks = np.arange(1, len(counts) + 1)
            axes.loglog(ranks, sorted(counts, reverse=True), color=_GREEN, label="Observed")
            axes.loglog(ranks, max(counts) / ranks, "--", color=_ORANGE, label="Zipf: 1 / rank")
            axes.legend(frameon=False)
            # The usual labels of a log scale are mathematics, which is switched off.
            axes.minorticks_off()
            axes.xaxis.set_major_formatter("{x:,g}")
            axes.yaxis.set_major_formatter("{x:,g}")
    return figure


def _heat(foods: Incidence) -> Figure:
    figure, (axes,) = _figure(8.5)
    top = np.arange(min(len(foods.names), _HEAT_FOODS))
    shares = foods.together(top) / foods.size
    np.fill_diagonal(shares, np.nan)
    image = axes.imshow(shares, cmap="YlGnBu", vmin=0, interpolation="none")
    names = [_label(foods.names[food]) for food in top]
    axes.set_xticks(top, names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(top, names)
    figure.colorbar(image, format=PercentFormatter(1), label="Recipes with both", shrink=0.6)
    return figure


def _network(foods: Incidence) -> Figure:
    figure, (axes,) = _figure(8.5)
    top = np.arange(min(len(foods.names), _NETWORK_FOODS))
    ties = foods.npmi(top)
    np.fill_diagonal(ties, -1)
    graph = networkx.empty_graph(len(top))
    for food, row in enumerate(ties):
        closest = np.argsort(-row)[:_LINKS].tolist()
        graph.add_edges_from((food, other, {"tie": row[other]}) for other in closest)
    graph.remove_edges_from([pair for pair in graph.edges if ties[pair] <= 0])
    # Groups with no link between them would otherwise fly apart, and crush the rest.
    hops = np.minimum(networkx.floyd_warshall_numpy(graph), 5)
    places = networkx.kamada_kawai_layout(graph, {at: dict(enumerate(hops[at])) for at in graph})
    for one, other, tie in graph.edges(data="tie"):
        axes.plot(*np.transpose([places[one], places[other]]), color=_GREY, lw=5 * tie, zorder=0)
    for number, group in enumerate(networkx.community.louvain_communities(graph, "tie", seed=0)):
        for food in group:
            area = 30 + 500 * foods.totals[food] / foods.totals[0]
            x, y = places[food]
            axes.scatter(x, y, s=area, color=_PALETTE[number % len(_PALETTE)])
    _name_points(figure, [(foods.names[food], places[food], "black") for food in graph])
    return figure


def _name_points(figure: Figure, points: Sequence[tuple[str, Sequence[float], object]]) -> None:
    """Takes (name, place, colour), and moves each name up or down until it covers no other."""
    (axes,) = figure.axes
    axes.set_axis_off()
    axes.margins(0.06)
    figure.draw_without_rendering()
    taken: list[Bbox] = []
    for name, (x, y), colour in points:
        text = axes.annotate(
            _label(name), (x, y), (0, 0), textcoords="offset points", ha="center", va="center",
            color=colour, bbox=_LABEL_BOX, in_layout=False,
        )  # fmt: skip
        for shift in (11, -11, 22, -22, 33, -33):
            text.set_position((0, shift))
            if not text.get_window_extent().padded(2).count_overlaps(taken):
                break
        taken.append(text.get_window_extent())


def _map(source: Map) -> Figure:
    figure, (axes,) = _figure(8.5)
    places = TSNE(metric="cosine", max_iter=500, random_state=0).fit_transform(source.fit.matrix)
    axes.scatter(places[:, 0], places[:, 1], s=7, color="#d5d8d6", linewidths=0, rasterized=True)
    names = []
    largest = Counter(filter(None, source.topics)).most_common(_NAMED_TOPICS)
    for number, (name, _) in enumerate(largest):
        its = places[[topic == name for topic in source.topics]]
        colour = _PALETTE[number % len(_PALETTE)]
        axes.scatter(its[:, 0], its[:, 1], s=11, color=colour, linewidths=0, rasterized=True)
        # A merged topic can lie in several patches, with nothing at its centre.
        crowding = np.sqrt(np.linalg.norm(its[:, None] - its, axis=2)).sum(axis=1)
        names.append((name, its[crowding.argmin()], tuple(0.7 * part for part in to_rgb(colour))))
    _name_points(figure, names)
    return figure


def _violins(results: list[Result]) -> Figure:
    figure, (axes,) = _figure(4.5)
    for at, result in enumerate(results):
        real, chance = np.transpose([(t.concentration, t.chance) for t in result.topics])
        for scores, colour, offset in ((real, _GREEN, -0.2), (chance, _GREY, 0.2)):
            if np.ptp(scores) > 0:
                violin = axes.violinplot([scores], [at + offset], widths=0.36, showextrema=False)
                matplotlib.artist.setp(violin["bodies"], facecolor=colour, alpha=0.8)
            axes.plot(at + offset, np.median(scores), "_", color="black", markersize=14)
    axes.plot([], "s", color=_GREEN, label="Topics")
    axes.plot([], "s", color=_GREY, label="Random groups of the same sizes")
    axes.plot([], "_", color="black", label="Median")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    axes.set_xticks(range(len(results)), [r.method.replace(" ", "\n", 1) for r in results])
    axes.set(ylabel="Concentration (lower is tighter)", ylim=(0, 1))
    return figure


def _overlap(results: list[Result]) -> Figure:
    figure, (axes,) = _figure(1 + 0.4 * len(results))
    bands = {"None": (0, 1), "1": (1, 2), "2": (2, 3), "3 to 5": (3, 6), "6 or more": (6, None)}
    colours = (_GREY, "#a9d8bf", "#5fae88", _GREEN, "#143d2b")
    counts, left = [result.topics_per_recipe for result in results], np.zeros(len(results))
    for (name, (start, end)), colour in zip(bands.items(), colours, strict=True):
        shares = [sum(its[start:end]) / sum(its) for its in counts]
        axes.barh(
            [result.method for result in results], shares, left=left, color=colour, label=name
        )
        left += shares
    axes.invert_yaxis()
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=len(bands), frameon=False)
    return figure
