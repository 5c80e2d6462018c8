import numpy as np
import pytest
from scipy.stats import ks_2samp

from manifold_generative.datasets import DEFLECTION_COLUMNS, make_oscillator


def test_the_peak_bounds_the_curve():
    runs = make_oscillator(2000, random_state=0)
    assert list(runs) == ["temperature", "load", "gap", *DEFLECTION_COLUMNS, "peak"]
    assert (runs[DEFLECTION_COLUMNS].max(axis=1) / runs.peak).between(0.9, 1 + 1e-12).all()
    assert runs.equals(make_oscillator(2000, random_state=0))


def test_with_no_gap_the_overshoot_is_that_of_a_step():
    runs = make_oscillator(20_000, random_state=0, temperature=20, load=1, gap=0)
    overshoot = np.exp(-np.pi * 0.15 / np.sqrt(1 - 0.15**2))
    assert runs.peak.median() == pytest.approx((1 + overshoot) / 0.4, rel=0.003)
    assert np.log(runs.peak).std() == pytest.approx(0.08, rel=0.02)


def test_holding_an_input_is_conditioning_on_it():
    runs = make_oscillator(50_000, random_state=0)
    exact = make_oscillator(5000, random_state=1, temperature=200)
    assert (exact.temperature == 200).all()
    assert ks_2samp(runs.peak[runs.temperature.between(197, 203)], exact.peak).pvalue > 0.01


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"peak": 3}, "one of 'temperature', 'load', 'gap', not 'peak'"),
        ({"load": 0}, "load must be positive"),
        ({"gap": np.nan}, "gap must be one finite number"),
    ],
)
def test_bad_inputs_are_named(given, message):
    with pytest.raises(ValueError, match=message):
        make_oscillator(3, **given)
