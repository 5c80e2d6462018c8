"""The generator on hard shapes, the parts that its stages play, and its options."""

import subprocess
import sys
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import torch
from devices import TORCH_DEVICE
from scipy import stats
from scipy.spatial import KDTree
from sklearn.exceptions import NotFittedError

from manifold_generative import DiffusionMaps, LatentHarmonics, ManifoldGenerator, PLoM
from manifold_generative.datasets import make_s_ribbon
from manifold_generative.datasets.ribbon import ribbon_coordinates, ribbon_distance
from manifold_generative.registry import CLASSES, SAMPLERS


def fit(runs, sampler="auto", **options):
    return ManifoldGenerator(sampler, **{"random_state": 0} | options).fit(runs)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def ks(a, b):
    return np.max(stats.ks_2samp(a, b, method="asymp").statistic)


def novelty(runs, rows):
    "The distance from new rows to the runs, over that between the runs: 0 for copies."
    tree = KDTree(runs)
    return np.median(tree.query(rows)[0]) / np.median(tree.query(runs, 2)[0][:, 1])


def ring(n, rng, noise=0.0):
    angle = rng.uniform(0, 2 * np.pi, n)
    return np.c_[np.cos(angle), np.sin(angle)] * rng.normal(1, noise, (n, 1))


class Jitter:
    "A user's sampler: noisy copies of the rows whose first coordinate is above a quantile."

    def __init__(self, above=0.0, width=0.1):
        self.above, self.width = above, width

    def fit(self, X):
        self.rows = X[X[:, 0] >= np.quantile(X[:, 0], self.above)]

    def sample(self, n, random_state=None):
        rng = np.random.default_rng(random_state)
        return rng.normal(rng.choice(self.rows, n), self.width)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def ribbon():
    return make_s_ribbon(800, random_state=0)


@pytest.fixture(scope="module")
def model(ribbon):
    return fit(ribbon)


@pytest.fixture(scope="module")
def small():
    return ring(80, np.random.default_rng(1), 0.03)


def test_the_ribbon_is_covered_and_kept_to(ribbon, model):
    rows = model.sample(5000, 0)
    assert model.dimension_ == 2
    assert model.explained_variance_ > 0.99
    assert rms(ribbon_distance(rows)) < 0.005
    assert ks(rows, ribbon) < 0.04
    assert novelty(ribbon, rows) > 0.7


def test_the_lift_undoes_the_coordinates():
    model = fit(make_s_ribbon(2000, random_state=0))  # 800 rows leave the second coordinate rough
    fresh = make_s_ribbon(200, random_state=1)
    assert rms(model.inverse_transform(model.transform(fresh)) - fresh) < 0.05


def test_a_sphere(rng):
    runs = rng.normal(size=(600, 3))
    runs /= np.linalg.norm(runs, axis=1, keepdims=True)
    model = fit(runs)
    rows = model.sample(5000)
    assert (model.dimension_, model.transform(runs).shape[1]) == (2, 3)
    assert rms(np.linalg.norm(rows, axis=1) - 1) < 0.003
    assert ks(rows, runs) < 0.04
    assert novelty(runs, rows) > 0.7


def test_a_curve_that_crosses_itself(rng):
    def eight(t):
        return np.c_[np.sin(t), np.sin(2 * t)]

    runs = eight(rng.uniform(0, 2 * np.pi, 400))
    rows = fit(runs).sample(3000)
    distance = KDTree(eight(np.linspace(0, 2 * np.pi, 20_000))).query(rows)[0]
    assert np.quantile(distance, 0.9) < 0.005
    assert distance.max() < 0.2
    assert ks(rows, runs) < 0.05


def test_disconnected_pieces_of_different_dimensions(rng):
    line = np.c_[rng.uniform(4, 6, 100), np.zeros(100)]
    rows = fit(np.r_[ring(250, rng), line, rng.normal([0, 6], 0.3, (50, 2))]).sample(5000)
    on_ring = np.abs(np.hypot(*rows.T) - 1) < 0.05
    on_line = (np.abs(rows - [5, 0]) < [1.3, 0.05]).all(1)
    in_blob = np.hypot(*(rows - [0, 6]).T) < 1.6
    pieces = np.c_[on_ring, on_line, in_blob]
    assert pieces.any(1).mean() > 0.99
    np.testing.assert_allclose(pieces.mean(0), [0.625, 0.25, 0.125], atol=0.04)
    np.testing.assert_allclose(rows[in_blob].std(0), 0.3, rtol=0.3)


def test_very_uneven_density(rng):
    angle = np.r_[rng.normal(0, 0.05, 400), rng.uniform(-np.pi, np.pi, 100)]
    rows = fit(np.c_[np.cos(angle), np.sin(angle)]).sample(5000)
    drawn = np.arctan2(rows[:, 1], rows[:, 0])
    assert ks(drawn, angle) < 0.05
    assert (np.abs(drawn) > 0.3).mean() == pytest.approx((np.abs(angle) > 0.3).mean(), abs=0.03)
    assert rms(np.hypot(*rows.T) - 1) < 0.01


def test_heavy_tails_and_their_narrow_core(rng):
    runs = rng.standard_t(2.5, (600, 3))
    rows = fit(runs).sample(20_000)
    levels = [0.5, 0.9, 0.99]
    np.testing.assert_allclose(
        np.quantile(np.abs(rows), levels), np.quantile(np.abs(runs), levels), rtol=0.25
    )


@pytest.mark.parametrize("noise", [0.0, 0.01, 0.1])
def test_a_surface_keeps_its_thickness(rng, noise):
    rows = fit(np.c_[ring(500, rng, noise), rng.uniform(-1, 1, 500)]).sample(4000)
    assert rms(np.hypot(*rows.T[:2]) - 1) == pytest.approx(noise, rel=0.2, abs=0.001)


def test_many_free_inputs_are_found_and_reported_as_no_manifold(rng):
    def simulate(n):
        x = rng.uniform(-1, 1, (n, 12))
        return np.c_[x, x[:, :6].sum(1) + 0.5 * x[:, 6] * x[:, 7]]

    model = fit(runs := simulate(300))
    rows, fresh = model.sample(3000), simulate(3000)
    assert model.dimension_ is None
    assert model.inputs_ == list(range(12))
    np.testing.assert_allclose(rows.std(0), runs.std(0), rtol=0.1)
    assert np.abs(np.corrcoef(rows.T) - np.corrcoef(fresh.T)).max() < 0.12
    assert novelty(runs, rows) == pytest.approx(novelty(runs, fresh), rel=0.15)


@pytest.mark.parametrize("n", [10, 50])
def test_few_rows_give_new_rows_with_their_spread(rng, n):
    runs = rng.normal(size=(n, 2)) @ [[1, 0.5, 2], [0, 1, -1]] + rng.normal(0, 0.1, (n, 3))
    rows = fit(runs).sample(3000)
    np.testing.assert_allclose(rows.std(0), runs.std(0), rtol=0.25)
    assert novelty(runs, rows) > 0.5


def test_thousands_of_columns(rng):
    x = np.linspace(0, 1, 4000)

    def waves(height, rate):
        return height[:, None] * np.sin(rate[:, None] * x)

    runs = waves(rng.uniform(1, 2, 150), rng.uniform(4, 7, 150))
    model = fit(runs)
    rows = model.sample(500)
    rate = np.arccos((rows[:, 400] / rows[:, 200] / 2).clip(-1, 1)) / x[200]
    nearest = waves(rows[:, 200] / np.sin(rate * x[200]), rate)
    assert model.dimension_ == 2
    assert np.median(np.linalg.norm(rows - nearest, axis=1) / np.linalg.norm(rows, axis=1)) < 0.02
    np.testing.assert_allclose(rows.std(0), runs.std(0), rtol=0.15)


def test_a_skewed_sampler_shows_in_the_output(ribbon):
    model = fit(ribbon, Jitter(above=0.6))
    middle = np.median(model.transform(ribbon)[:, 0])
    for given in (None, {"y": 0.2}):
        rows = model.sample(2000, given=given)
        assert (model.transform(rows)[:, 0] > middle).mean() > 0.9
        assert rms(ribbon_distance(rows)) < 0.01


def test_perturbing_the_lift_moves_the_output(model):
    bent = deepcopy(model)
    bent.lift_.surface_.outputs.spread *= 0.9
    before, after = model.sample(3000, 0), bent.sample(3000, 0)
    assert after.z.std() == pytest.approx(0.9 * before.z.std(), rel=0.02)


@pytest.mark.parametrize("name", SAMPLERS)
def test_every_sampler_by_name(rng, name):
    model = fit(runs := ring(200, rng), name)
    rows = model.sample(2001)
    assert isinstance(model.sampler_, CLASSES[SAMPLERS[name]])
    assert rows.shape == (2001, 2)
    assert rms(np.hypot(*rows.T) - 1) < 0.003
    assert ks(rows, runs) < 0.07
    assert novelty(runs, rows) > 0.7


@pytest.mark.parametrize("sampler", [Jitter(), PLoM()], ids=["own", "built_in"])
def test_a_sampler_object_is_copied_and_seeded(small, sampler):
    before = dict(vars(sampler))
    first, second = fit(small, sampler).sample(500), fit(small, sampler).sample(500)
    np.testing.assert_array_equal(first, second)
    assert vars(sampler) == before
    assert ks(first, small) < 0.12


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(lambda z: z[1:], "shape"), (lambda z: z * np.nan, "NaN"), (lambda z: z + 50, "support")],
)
def test_a_broken_sampler_is_named(small, spoil, message):
    class Broken(Jitter):
        def sample(self, n, random_state=None):
            return spoil(super().sample(n, random_state))

    with pytest.raises(ValueError, match=f"Broken.*{message}"):
        fit(small, Broken())


def test_the_plain_lift_loses_the_thickness_that_residuals_keep(rng):
    t = rng.uniform(-3, 3, (300, 1))
    runs = t * np.ones(20) + rng.normal(0, 0.1, (300, 20))
    plain, whole = fit(runs, residuals=False), fit(runs)
    assert rms(whole.sample(1000).std(1, ddof=1)) == pytest.approx(0.1, rel=0.15)
    assert rms(plain.sample(1000).std(1, ddof=1)) < 0.05
    assert plain.sample(50, given={0: (0, 1)})[:, 0].min() >= 0
    with pytest.raises(ValueError, match="residuals=True"):
        plain.sample(5, given={0: 0.5})
    with pytest.raises(ValueError, match="residuals=True"):
        plain.estimate(np.mean)


@pytest.mark.parametrize("support", ["neighbors", None])
def test_the_other_guards_cover_the_ribbon(ribbon, support):
    other = fit(ribbon, "mcs", support=support)
    rows = other.sample(3001, 0)
    assert (len(rows), len(other.sample(1))) == (3001, 1)
    assert rms(ribbon_distance(rows)) < 0.01
    fresh = make_s_ribbon(20_000, random_state=1)
    assert ks(ribbon_coordinates(rows)[0], ribbon_coordinates(fresh)[0]) < 0.05


def test_the_guards_hold_a_loose_sampler_to_the_data(rng):
    runs, off = ring(200, rng), {}
    for support in ("auto", "neighbors", None):
        rows = fit(runs, Jitter(width=0.5), residuals=False, support=support).sample(2000)
        off[support] = rms(np.hypot(*rows.T) - 1)
    assert max(off["auto"], off["neighbors"]) < off[None] / 2


def test_a_seeded_call_repeats_and_leaves_the_stream_alone(small):
    first, second = fit(small), fit(small)
    np.testing.assert_array_equal(first.sample(9, 4), first.sample(9, np.random.default_rng(4)))
    np.testing.assert_array_equal(first.sample(9), second.sample(9))
    assert not np.isin(first.sample(9, 4), first.sample(9, 5)).any()
    assert not np.isin(fit(small, random_state=1).sample(9), fit(small).sample(9)).any()


def test_global_random_states_are_left_alone(small):
    before = np.random.get_state()[1].copy(), torch.get_rng_state()  # noqa: NPY002
    first, second = (fit(small, random_state=None).sample(9) for _ in range(2))
    assert not np.isin(first, second).any()
    np.testing.assert_array_equal(np.random.get_state()[1], before[0])  # noqa: NPY002
    assert torch.equal(torch.get_rng_state(), before[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sampler": "gan"}, r"sampler.*'plom'.*'gan'"),
        ({"sampler": PLoM}, "fit and sample"),
        ({"sampler": 3}, "fit and sample"),
        ({"inputs": "all"}, "inputs.*list of columns"),
        ({"inputs": [7]}, "7"),
        ({"inputs": [0, 1]}, "every column"),
        ({"inputs": [0], "residuals": False}, "no inputs"),
        ({"support": "tree"}, r"support.*'neighbors'"),
        ({"residuals": "yes"}, "residuals"),
        ({"device": "tpu"}, r"device.*'tpu'"),
        ({"device": f"cuda:{torch.cuda.device_count()}"}, "absent"),
        ({"random_state": -1}, "seed"),
    ],
)
def test_a_wrong_option_is_named(small, options, message):
    with pytest.raises(ValueError, match=message):
        fit(small, **options)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_an_absent_gpu_is_an_error(small):
    with pytest.raises(ValueError, match="'cuda' is absent"):
        fit(small, device="cuda")


@pytest.mark.parametrize("n", [0, -1, 2.5, "10", True])
def test_a_wrong_count_is_named(model, n):
    with pytest.raises(ValueError, match="n must be an integer"):
        model.sample(n)


@pytest.mark.parametrize(
    "method", ["sample", "sample_batches", "predict", "estimate", "transform", "save"]
)
def test_an_unfitted_model_says_so(method):
    with pytest.raises(NotFittedError):
        getattr(ManifoldGenerator(), method)(5)


def test_a_request_too_large_for_memory_is_refused(model):
    with pytest.raises(MemoryError, match="sample_batches"):
        model.sample(10**13)
    with pytest.raises(MemoryError, match="batch_size"):
        model.sample_batches(10**13, batch_size=10**13)
    with pytest.raises(MemoryError, match="n_draws"):
        model.predict({"y": 0.0}, n_draws=10**13)


def test_the_torch_route_gives_the_same_model(ribbon, model):
    other = fit(ribbon, device=TORCH_DEVICE)
    rows, phi = other.sample(4000, 0), model.transform(ribbon)
    np.testing.assert_allclose(other.transform(ribbon), phi, atol=0.01 * phi.std())
    assert ks(rows, model.sample(4000, 0)) < 0.04
    assert rms(ribbon_distance(rows)) < 0.005


@pytest.mark.filterwarnings("error")
def test_nothing_is_printed(small, capfd):
    model = fit(pd.DataFrame(small, columns=["x", "y"]))
    model.sample(100, given={"x": 0.5})
    model.predict({"x": 0.5})
    model.estimate(lambda rows: rows.x > 0, n=500, n_refits=10)
    list(model.sample_batches(100, 50))
    assert capfd.readouterr() == ("", "")


def test_importing_the_generator_loads_neither_torch_nor_matplotlib():
    code = "import sys, manifold_generative.generator; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "matplotlib"} & set(loaded)


def test_the_papers_stages_run_as_they_would_by_hand(tmp_path):
    class Replay:
        def fit(self, X):
            self.points_ = X

        def sample(self, n, random_state=None):
            return np.resize(self.points_, (n, self.points_.shape[1]))

    runs = make_s_ribbon(500, 0).to_numpy() * [1, 1, 1.5]
    maps, lift = (
        DiffusionMaps(epsilon=0.05, selection=[1, 2]),
        LatentHarmonics(epsilon=1.0, cutoff=1e-4),
    )
    model = ManifoldGenerator(Replay(), diffusion_maps=maps, lift=lift, support=None).fit(runs)
    assert not hasattr(maps, "epsilon_") and model.diffusion_maps_.epsilon_ == 0.05
    phi = maps.fit_transform(runs)
    by_hand = lift.fit(phi, runs).predict(phi)
    np.testing.assert_allclose(np.abs(model.transform(runs)), np.abs(phi), atol=1e-6)
    np.testing.assert_allclose(
        np.sort(model.sample(500), axis=0), np.sort(by_hand, axis=0), atol=1e-4
    )
    model.set_params(sampler="plom").fit(runs).save(tmp_path / "model")
    assert (ManifoldGenerator.load(tmp_path / "model").sample(9, 0) == model.sample(9, 0)).all()
