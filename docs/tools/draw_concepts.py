"""Draw the pictures of docs/concepts.md: python docs/tools/draw_concepts.py

The planes and the counts of errors in the pictures are mipdisc's own results on the two small tables below.
"""

import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import mipdisc

IMAGES = Path(__file__).parent.parent / "images"
BLUE, ORANGE, GREEN, INK, GREY = "#0072B2", "#E69F00", "#009E73", "#222222", "#BBBBBB"

CIRCLES = [(1, 1), (1.2, 3.8), (3.4, 1.6), (3.5, 5), (7, 4.2), (2, 6), (3.2, 3.4), (4.2, 0.8)]
TRIANGLES = [(1.9, 2.2), (5.6, 6), (5.8, 2.6), (8, 6), (8.6, 3.4), (7, 1.2), (8.8, 1.6)]
X, Y = np.array(CIRCLES + TRIANGLES), np.array([0] * len(CIRCLES) + [1] * len(TRIANGLES))
CONFLICTS = [([0, 1, 2], [8]), ([3, 4], [9, 10])]  # the rows of each class
TIED_X = np.array([(x, 0) for x in range(8)] + [(0, 1), (7, 1)])
TIED_Y = np.array([0, 1, 0, 1, 0, 1, 0, 1, 1, 1])


def draw_rows(ax: Axes, points: np.ndarray, labels: np.ndarray, title: str) -> None:
    for label, (colour, marker) in enumerate([(BLUE, "o"), (ORANGE, "^")]):
        ax.scatter(*points[labels == label].T, c=colour, marker=marker, s=55, zorder=3)
    ax.margins(0.12)
    ax.set(title=title, xticks=[], yticks=[], xlim=ax.get_xlim(), ylim=ax.get_ylim())


def draw_best_plane(ax: Axes, points: np.ndarray, labels: np.ndarray, title: str) -> np.ndarray:
    """Draw the rows and the best plane, and ring its wrong rows. Returns the plane's weights and offset."""
    result = mipdisc.fit(points, labels)
    draw_rows(ax, points, labels, title.format(errors=int(result.errors)))
    (plane,) = result.rule.planes
    weights = np.array(plane.weights)
    nearest = weights * plane.offset / (weights @ weights)
    ax.axline(nearest, nearest + np.array([-weights[1], weights[0]]), color=INK)
    wrong = result.rule.predict(points) != labels
    ax.scatter(*points[wrong].T, s=230, facecolors="none", edgecolors=INK, zorder=4)
    return np.append(weights, plane.offset)


def two_panels() -> tuple[Figure, np.ndarray]:
    return plt.subplots(1, 2, figsize=(8.4, 3.2), layout="constrained")


def big_m() -> Figure:
    figure, (left, right) = two_panels()
    plane = draw_best_plane(left, X, Y, "A wrong row falls short of its side")
    weights, row = plane[:2], X[8]
    foot = row - weights * (weights @ row - plane[2]) / (weights @ weights)
    left.annotate("", foot, row, arrowprops={"arrowstyle": "->", "color": INK, "shrinkA": 9})
    left.text(*((row + foot) / 2 + (0.2, 0.3)), "shortfall", ha="center")
    left.set_aspect("equal")
    right.plot([0, 0, 12], [0, 1, 1], color=INK, label="true cost")
    right.plot([0, 4], [0, 1], color=GREEN, label="relaxed, with M = 4")
    right.plot([0, 12], [0, 1], color=ORANGE, label="relaxed, with M = 12")
    right.set(title="What that row costs", xlabel="shortfall", ylabel="z")
    right.legend(frameon=False, loc="lower right")
    return figure


def rows_on_the_plane() -> Figure:
    figure, (left, right) = two_panels()
    claimed = mipdisc.fit(TIED_X, TIED_Y, formulation="lwtight").model_objective
    draw_rows(left, TIED_X, TIED_Y, f"The model's plane: objective {claimed:g}")
    left.axhline(0, color=INK)
    left.text(3.5, 0.12, "eight rows on the plane, all counted as right", ha="center")
    draw_best_plane(right, TIED_X, TIED_Y, "The best real plane: {errors} errors")
    return figure


def conflicts() -> Figure:
    figure, (left, right) = two_panels()
    draw_rows(left, X, Y, "Two conflicts with no common row")
    for circles, triangles in CONFLICTS:
        assert mipdisc.fit(X[circles + triangles], Y[circles + triangles]).errors == 1
        for rows, colour in (circles, BLUE), (triangles, ORANGE):
            left.fill(*X[rows].T, facecolor=(colour, 0.15), edgecolor=colour, linewidth=1.5)
    draw_best_plane(right, X, Y, "So this plane, with {errors} errors, is optimal")
    return figure


def start_and_cutoff() -> Figure:
    figure, ax = plt.subplots(figsize=(8.4, 2.5), layout="constrained")
    best, end = 9, 16
    for height, reach in (2, end), (1, best), (0, best - 1):
        ax.barh(height, end, height=0.34, color=GREY, alpha=0.4)
        ax.barh(height, reach, height=0.34, color=BLUE, alpha=0.55)
    ax.plot(best, 1, "*", color=ORANGE, markersize=18, markeredgecolor=INK)
    ax.plot([best - 1] * 2, [-0.22, 0.22], color=INK, linewidth=3)
    ax.text(0, 2.25, "Any objective value may be the optimum")
    ax.text(0, 1.25, "The solver holds your rule as its first solution")
    ax.text(0, 0.25, f"The model gains the row: objective ≤ {best - 1}")
    ax.set(xlabel=f"errors (your rule makes {best})", xticks=range(end + 1), ylim=(-0.4, 2.6))
    ax.set_yticks([2, 1, 0], ["Cold", "Start", "Cutoff"])
    ax.tick_params(left=False)
    ax.spines[["left", "top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    warnings.simplefilter("ignore", mipdisc.MipdiscWarning)  # one picture shows a false objective on purpose
    plt.rcParams["axes.titlesize"] = 11
    for draw in (big_m, rows_on_the_plane, conflicts, start_and_cutoff):
        draw().savefig(IMAGES / f"{draw.__name__.replace('_', '-')}.png", dpi=110)
