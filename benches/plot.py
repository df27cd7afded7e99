"""Draws docs/performance.svg from the last full runs of the `peers` and `codec` benchmarks.

Needs matplotlib. Run it from the repository's root.
"""

import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

OURS, THEIRS, MEMORY = "#1f6fb2", "#c8651b", "#777777"


def load(name: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(Path("target", name).read_text())
    return rows


def draw_peers(axes: Axes) -> None:
    """One bar for each job, against its fastest peer."""
    fastest: dict[str, tuple[float, str]] = {}
    for row in load("peers.json"):
        result = (row["peer_us"] / row["ours_us"], row["peer"])
        fastest[row["job"]] = min(result, fastest.get(row["job"], result))
    ratios = [ratio for ratio, _ in fastest.values()]
    bars = axes.barh(
        [f"{job} ({peer})" for job, (_, peer) in fastest.items()],
        ratios,
        color=[OURS if ratio >= 1 else THEIRS for ratio in ratios],
    )
    axes.bar_label(bars, fmt="%.1f×", padding=3)
    axes.axvline(1, color=MEMORY, linewidth=1)
    axes.margins(x=0.1, y=0.01)
    axes.invert_yaxis()
    axes.tick_params(axis="y", labelsize=8)
    axes.set(title="Speed over the fastest peer", xlabel="their time ÷ ours")


def draw_scale(axes: Axes) -> None:
    rows = load("scale.json")
    for job in dict.fromkeys(row["job"] for row in rows):
        points = [(row["entities"], row["us"]) for row in rows if row["job"] == job]
        color = MEMORY if job == "memcpy" else THEIRS if "scalar" in job else OURS
        style = "--" if "decode" in job else "-"
        axes.loglog(*zip(*points, strict=True), style, color=color, label=job)
    axes.legend(frameon=False, loc="center right")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(title="Transforms by batch size", xlabel="batch", ylabel="µs per 1,000")


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "posewire"})
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 8), layout="constrained")
    draw_peers(left)
    draw_scale(right)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig("docs/performance.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
