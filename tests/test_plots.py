import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from manifold_generative.evaluation.curves import find_curves
from manifold_generative.evaluation.plots import (
    plot_curve_bands,
    plot_latent,
    plot_marginal,
    plot_selection,
)


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_bands_run_from_the_5th_to_the_95th_percentile(ax):
    train = np.arange(101.0)[:, None] + np.zeros(4)
    assert plot_curve_bands(2 * train, train, ax=ax) is ax
    edges = [set(band.get_paths()[0].vertices[:, 1].round(6)) for band in ax.collections]
    assert edges == [{5, 95}, {10, 190}]
    with pytest.raises(ValueError, match="one column for each value of x"):
        plot_curve_bands(train, train, x=[1, 2], ax=ax)


@pytest.mark.parametrize("scale", [1e-18, 1, 1e11])
def test_histograms_are_densities_despite_a_far_value(ax, rng, scale):
    plot_marginal(np.r_[rng.random(5000), 1e6] * scale, rng.random(200) * scale, ax=ax)
    assert ax.patches[1].get_data().values.mean() * scale == pytest.approx(1, abs=0.02)


def test_levels_get_bars_and_their_text_is_not_mathematics(ax):
    train = pd.Series(["$a_{$"] * 3 + ["b"], name="$x^{$")
    plot_marginal(["$a_{$", "b"], train, ax=ax).figure.draw_without_rendering()
    assert [bar.get_height() for bar in ax.patches] == [0.75, 0.25, 0.5, 0.5]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["$a_{$", "b"]
    assert ax.get_xlabel() == "$x^{$"


def test_latent_picture_has_two_coordinates_or_one(ax, rng):
    rows, train = rng.normal(size=(2, 50, 3))
    assert np.array_equal(plot_latent(rows, train, ax=ax).lines[1].get_xydata(), rows[:, :2])
    made = plot_latent(rows[:, :1], train[:, :1])
    plt.close(made.figure)
    assert made is not ax and made.get_ylabel() == "density"


def test_selection_marks_coordinates_by_their_numbers(ax):
    plot_selection([0, 1, 0.1, 0.9], [1, 3], ax=ax)
    assert [tuple(bar.get_center()) for bar in ax.containers[0]] == [(1, 0.5), (3, 0.45)]


@pytest.mark.parametrize(
    ("pattern", "x", "name"),
    [
        ("stress_{:.2f}", np.arange(1, 11) / 100, "stress"),
        ("T2_{:.1e} (K)", np.geomspace(1e-3, 1e6, 10), "T2 (K)"),
        ("u_{:g}", np.arange(-5, 5), "u"),
        ("node-{:g}", np.arange(10), "node"),
        ("{:g}", np.arange(900, 800, -10), "value"),
    ],
)
def test_curves_are_found_by_name(rng, pattern, x, name):
    table = pd.DataFrame(rng.random((30, 12)), columns=["load", *map(pattern.format, x), "x1"])
    (curve,) = find_curves(table)
    assert (curve.name, list(curve.columns)) == (name, list(range(1, 11)))
    assert curve.x == pytest.approx(x)


def test_an_array_has_curves_only_where_it_is_smooth(rng):
    noise = rng.normal(size=(60, 12))
    smooth = (50 + 5 * noise[:, -1:]) * np.linspace(1, 2, 15)
    assert find_curves(pd.DataFrame(noise)) == []
    (curve,) = find_curves(pd.DataFrame(np.hstack([noise, smooth])))
    assert list(curve.columns) == list(range(12, 27))
