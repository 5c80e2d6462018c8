import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.stats import kstest

from manifold_generative.datasets import (
    make_s_ribbon,
    ribbon_coordinates,
    ribbon_distance,
    ribbon_surface,
)


def test_points_are_uniform_on_the_surface():
    ribbon = make_s_ribbon(4000, random_state=0)
    t, h = ribbon_coordinates(ribbon)
    assert list(ribbon) == ["x", "y", "z"]
    assert ribbon_distance(ribbon).max() < 1e-12
    assert kstest(t / np.pi, "uniform", (-1, 2)).pvalue > 0.01
    assert kstest(h, "uniform", (-1, 2)).pvalue > 0.01
    assert ribbon.equals(make_s_ribbon(4000, random_state=0))


def test_distance_agrees_with_a_search_along_the_backbone():
    points = np.random.default_rng(0).uniform(-3, 3, (500, 3))
    t = np.linspace(-np.pi, np.pi, 20_001)
    in_plane, _ = KDTree(ribbon_surface(t, 0 * t)[:, ::2]).query(points[:, ::2])
    past_edge = np.maximum(abs(points[:, 1]) - 1, 0)
    np.testing.assert_allclose(ribbon_distance(points), np.hypot(in_plane, past_edge), atol=3e-4)


def test_overshoot_past_an_end_counts():
    beyond = ribbon_surface(np.array([np.pi + 0.1, -np.pi - 0.1]), np.zeros(2))
    np.testing.assert_allclose(ribbon_coordinates(beyond)[0], [np.pi, -np.pi])
    np.testing.assert_allclose(ribbon_distance(beyond), 2 * np.sin(0.1 * np.pi / 4))


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="three columns"):
        ribbon_distance(np.zeros((4, 2)))
    with pytest.raises(ValueError, match="n must be an integer"):
        make_s_ribbon(0)
