"""The README's plot."""

from pathlib import Path

from matplotlib.figure import Figure

_COLOURS = ("#d9480f", "#4c6ef5", "#868e96", "#ced4da")


def draw(medians: dict[int, dict[str, float]], recipes: int, path: Path) -> None:
    """`medians` are milliseconds by pantry size, then by engine."""
    figure = Figure(figsize=(9, 2.6), layout="constrained", facecolor="white")
    figure.suptitle(f"Median time for the top five of {recipes:,} recipes (log scale)")
    panels = figure.subplots(1, len(medians), sharex=True, sharey=True)
    every = [value for by_engine in medians.values() for value in by_engine.values()]
    for panel, (size, by_engine) in zip(panels, medians.items(), strict=True):
        bars = panel.barh(list(by_engine), list(by_engine.values()), color=_COLOURS, log=True)
        labels = [
            f"{ms:.1f} ms" if ms < 1000 else f"{ms / 1000:.1f} s" for ms in by_engine.values()
        ]
        panel.bar_label(bars, labels, padding=3)
        panel.set_title(f"{size} foods", fontsize="medium")
        panel.set_xlim(min(every) / 3, max(every) * 20)
        panel.xaxis.set_visible(False)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(path, dpi=130, metadata={"Software": None})
