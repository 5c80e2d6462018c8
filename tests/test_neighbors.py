import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.spatial.distance import cdist

from manifold_generative.numerics.neighbors import distinct_rows, nearest, within


@pytest.mark.parametrize("device", ["cpu", TORCH_DEVICE])
@pytest.mark.parametrize("columns", [1, 3, 40])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-18, 0), (1e11, 0), (1, 1e6)])
def test_agrees_with_all_distances(device, columns, scale, offset):
    rng = np.random.default_rng(0)
    points, queries = (offset + scale * rng.standard_normal((n, columns)) for n in (200, 70))
    distances, indices = nearest(points, queries, 6, device)
    exact = cdist(queries, points)
    np.testing.assert_array_equal(indices, np.argsort(exact, axis=1)[:, :6])
    np.testing.assert_allclose(distances, np.sort(exact, axis=1)[:, :6], rtol=1e-8)


def test_far_clusters_and_repeats_keep_their_digits():
    points = np.random.default_rng(0).standard_normal((900, 30))
    points[450:] += 1e5
    points[1::2] = points[::2]
    distances, _ = nearest(points, points, 4)
    np.testing.assert_allclose(distances, np.sort(cdist(points, points))[:, :4], rtol=1e-9)
    assert not distances[:, :2].any()


@pytest.mark.parametrize("columns", [2, 20])
def test_one_neighbour_all_neighbours_and_no_queries(columns):
    points = np.random.default_rng(0).standard_normal((9, columns))
    np.testing.assert_array_equal(nearest(points, points, 1)[1], np.arange(9)[:, None])
    assert sorted(nearest(points, points[:1], 9)[1][0]) == list(range(9))
    assert nearest(points, points[:0], 3)[0].shape == (0, 3)
    with pytest.raises(ValueError, match=r"10 neighbours .* 9 rows"):
        nearest(points, points, 10)


@pytest.mark.parametrize("device", ["cpu", TORCH_DEVICE])
@pytest.mark.parametrize("columns", [3, 12])
def test_within_finds_exactly_the_rows_in_each_ball(device, columns):
    rng = np.random.default_rng(0)
    points, queries = (1e6 + rng.standard_normal((n, columns)) for n in (200, 50))
    exact, radii = cdist(queries, points), rng.uniform(0, 5, 50)
    found = within(points, queries, radii, device).toarray()
    np.testing.assert_allclose(found, np.where(exact <= radii[:, None], exact, 0), rtol=1e-9)


def test_distinct_rows_keep_their_order():
    first, inverse = distinct_rows(np.array([[5, 0.0], [2, 1], [5, -0.0], [0, 7], [2, 1]]))
    assert (first.tolist(), inverse.tolist()) == ([0, 1, 3], [0, 1, 0, 2, 1])
