import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.utils.estimator_checks import check_estimator

from manifold_generative.datasets.ribbon import make_s_ribbon
from manifold_generative.geometry.diffusion_maps import DiffusionMaps


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape)


def circle(angles):
    return np.c_[np.cos(angles), np.sin(angles)]


def unexplained(values, basis):
    basis = np.c_[np.ones(len(basis)), basis]
    fitted = basis @ np.linalg.lstsq(basis, values)[0]
    return np.linalg.norm(values - fitted) / np.linalg.norm(values - values.mean(axis=0))


def test_estimator_checks():
    check_estimator(DiffusionMaps(), on_skip=None)


@pytest.mark.parametrize("solver", ["dense", "sparse"])
@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_a_given_bandwidth_gives_the_papers_operator_and_extension(solver, alpha):
    X, new = np.split(np.random.default_rng(0).uniform(size=(320, 2)) * [4, 1], [300])
    model = DiffusionMaps(selection=None, n_eigenpairs=6, epsilon=0.02, alpha=alpha, solver=solver)
    phi, values = model.fit_transform(X), model.eigenvalues_[1:]
    K = np.exp(-cdist(np.r_[X, new], X, "sqeuclidean") / 0.04)
    K /= K[:300].sum(axis=0) ** alpha
    M = K / K.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(values, np.sort(np.linalg.eigvals(M[:300]).real)[-2:-7:-1])
    np.testing.assert_allclose(M[:300] @ phi, values * phi, atol=1e-7)
    np.testing.assert_allclose(model.transform(new), M[300:] @ phi / values, atol=1e-7)


@pytest.mark.parametrize("epsilon", [0.002, "auto"])
def test_laplace_beltrami_eigenfunctions_on_an_uneven_circle(epsilon):
    u = np.arange(1000) * 2 * np.pi / 1000
    angles = u + 0.6 * np.sin(u)
    model = DiffusionMaps(epsilon=epsilon).fit(circle(angles))
    for k in (1, 2, 3):
        pair = slice(2 * k - 1, 2 * k + 1)
        assert unexplained(model.eigenvectors_[:, pair], circle(k * angles)) < 0.02
        rates = -2 * np.log(model.eigenvalues_[pair]) / model.epsilon_
        np.testing.assert_allclose(rates, k**2, rtol=0.04)
    biased = DiffusionMaps(epsilon=epsilon, alpha=0).fit(circle(angles))
    assert unexplained(biased.eigenvectors_[:, 1:3], circle(angles)) > 0.2


@pytest.mark.parametrize(
    "X",
    [normal(700, 1), make_s_ribbon(700, random_state=0).to_numpy(), normal(500, 12)],
    ids=["line", "ribbon", "cloud"],
)
def test_sparse_agrees_with_dense(X):
    dense, sparse = (DiffusionMaps(solver=solver).fit(X) for solver in ("dense", "sparse"))
    np.testing.assert_allclose(sparse.eigenvalues_, dense.eigenvalues_, atol=1e-10)
    np.testing.assert_allclose(sparse.eigenvectors_, dense.eigenvectors_, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_the_ribbon_gives_phi1_and_phi5(seed):
    model = DiffusionMaps().fit(make_s_ribbon(3000, random_state=seed))
    assert model.selected_.tolist() == [1, 5]
    assert model.residuals_[5] > 0.8 > 0.25 > model.residuals_[2:5].max()


HARD = {
    "far blobs": normal(100, 3) + 100 * (np.arange(100) % 2)[:, None],
    "outlier": np.r_[normal(200, 2), [[1e4, 1e4]]],
    "tied eigenvalues": circle(np.arange(600) * 2 * np.pi / 600),
    "grid": np.indices((25, 20)).reshape(2, -1).T * 0.1,
    "wide": normal(30, 200),
    "one column": normal(500, 1),
    "ten rows": normal(10, 4),
    "repeats": np.tile(normal(20, 3), (10, 1)),
    "heavy tails": np.random.default_rng(0).standard_cauchy((500, 3)),
    "uneven": normal(500, 2) * np.where(np.arange(500) < 350, 0.01, 1)[:, None],
}


@pytest.mark.parametrize("name", HARD)
def test_hard_inputs_repeat_extend_and_give_no_spikes(name):
    X, model = HARD[name], DiffusionMaps()
    phi = model.fit_transform(X)
    np.testing.assert_array_equal(DiffusionMaps().fit_transform(X), phi)
    np.testing.assert_allclose(model.transform(X), phi, atol=1e-7)
    np.testing.assert_allclose(model.transform(X[:1]), phi[:1], atol=1e-7)
    assert np.abs(model.transform(X[:7] + 1e12)).max() <= np.abs(model.extension_).max() + 1e-9
    assert ((phi**2).sum(axis=0) ** 2 / (phi**4).sum(axis=0)).min() >= 2.5


def test_tied_eigenvalues_are_all_found():
    values = DiffusionMaps(solver="sparse").fit(HARD["tied eigenvalues"]).eigenvalues_
    np.testing.assert_allclose(values[1:19:2], values[2:19:2], atol=1e-10)


def test_an_outlier_leaves_the_other_rows_alone():
    X = HARD["outlier"]
    with_it, without = DiffusionMaps().fit_transform(X)[:-1], DiffusionMaps().fit_transform(X[:-1])
    assert with_it.shape == without.shape == (200, 2)
    assert unexplained(with_it, without) < 0.1


def test_pieces_share_their_coordinates():
    angles, piece = np.random.default_rng(0).uniform(0, 2 * np.pi, 900), np.arange(900) % 3
    phi = DiffusionMaps().fit_transform(circle(angles) + 20 * piece[:, None])
    assert phi.shape[1] == 3
    assert len(np.unique(phi[:, 0])) == len(np.unique(np.c_[piece, phi[:, 0]], axis=0)) == 3
    for k in range(3):
        assert unexplained(circle(angles[piece == k]), phi[piece == k, 1:]) < 0.15


def test_the_number_of_coordinates_fits_the_shape():
    t, cloud = np.random.default_rng(0).uniform(0, 2 * np.pi, 500), normal(600, 10)
    along = DiffusionMaps().fit_transform(np.c_[circle(t), t / 2])
    assert along.shape[1] == 1 and abs(spearmanr(along[:, 0], t).statistic) > 0.999
    sphere = cloud[:, :3] / np.linalg.norm(cloud[:, :3], axis=1, keepdims=True)
    assert DiffusionMaps().fit(circle(t)).selected_.tolist() == [1, 2]
    assert DiffusionMaps().fit(sphere).selected_.tolist() == [1, 2, 3]
    assert len(DiffusionMaps(max_components=3).fit(cloud).selected_) == 3


@pytest.mark.parametrize(("scale", "offset"), [(1e-18, 0), (1e11, 0), (1, 1e6)])
@pytest.mark.parametrize("device", ["cpu", TORCH_DEVICE])
def test_units_and_device_change_nothing(scale, offset, device):
    X = normal(150, 2) * [2, 1]
    model = DiffusionMaps(device=device).fit(scale * X + offset)
    expected = DiffusionMaps().fit_transform(X)
    np.testing.assert_allclose(model.transform(scale * X + offset), expected, atol=1e-6)


def test_the_selection_can_be_set():
    X = np.random.default_rng(0).uniform(size=(600, 2)) * [2.5, 1]
    for options, selected in [
        ({"selection": [4, 2]}, [4, 2]),
        ({"selection": None, "n_eigenpairs": 4}, [1, 2, 3]),
        ({"selection": None, "n_components": 2}, [1, 2]),
        ({"selection": "residuals", "n_components": 2}, [1, 3]),
        ({"n_components": 2}, [1, 3]),
    ]:
        assert DiffusionMaps(**options).fit(X).selected_.tolist() == selected
    assert DiffusionMaps(5).fit_transform(X).shape == (600, 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 30}, "30 coordinates .* 20 distinct rows"),
        ({"n_eigenpairs": 30}, "is 30, but there are 20"),
        ({"n_neighbors": 30}, "is 30, but there are 20"),
        ({"epsilon": 1e-9}, "too small"),
        ({"epsilon": "wide"}, "epsilon"),
        ({"alpha": 2}, "alpha"),
        ({"selection": [0, 1]}, "index"),
        ({"selection": "residuals"}, "needs n_components"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        DiffusionMaps(**options).fit(HARD["repeats"])
