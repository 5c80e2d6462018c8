from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.stats import beta, ks_2samp, kstest

from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import (
    BENDING_COLUMNS,
    BENDING_STRAINS,
    COMPOSITE_INPUTS,
    COMPOSITE_OBSERVED,
    TENSION_COLUMNS,
    TENSION_STRAINS,
    draw_composite_inputs,
    make_composite,
    simulate_composite,
)
from manifold_generative.datasets.composite import (
    FIBRE_AREA_MM2,
    MATERIAL_RANGES,
    composite_ply,
)
from manifold_generative.datasets.laminate import (
    LAYUP,
    _flexural_strain,
    bending_curves,
    section_curves,
    tension_curves,
)
from manifold_generative.datasets.micromechanics import (
    homogenise_lamina,
    homogenise_tow,
    isotropic,
    plane_stiffness,
)
from manifold_generative.datasets.ply import PlyState

SMALL = np.array([1e-5])


@pytest.fixture(scope="module")
def inputs():
    return draw_composite_inputs(6, random_state=1)


@pytest.fixture(scope="module")
def ply(inputs):
    return composite_ply(inputs)


@pytest.fixture(scope="module")
def even_ply(ply):
    "As stiff in compression as in tension, as the textbook formulas assume."
    return replace(ply, compression_ratio=np.ones(6))


@pytest.fixture(scope="module")
def runs():
    return make_composite(random_state=0)


def test_the_default_table_is_the_papers_shape(runs):
    assert runs.shape == (800, 449)
    assert (len(COMPOSITE_INPUTS), len(TENSION_COLUMNS), len(BENDING_COLUMNS)) == (18, 136, 306)
    assert list(runs) == COMPOSITE_OBSERVED + TENSION_COLUMNS + BENDING_COLUMNS
    assert TENSION_COLUMNS[list(TENSION_STRAINS).index(0.015)] == "tension_0.0150"
    assert BENDING_COLUMNS[list(BENDING_STRAINS).index(0.0117)] == "bending_0.0117"
    assert (runs > 0).all(axis=None)


def test_a_row_depends_on_its_own_inputs_alone(runs):
    some = draw_composite_inputs(800, random_state=0).iloc[[700, 3]]
    np.testing.assert_allclose(simulate_composite(some), runs.iloc[[700, 3]], rtol=1e-9)


def test_hidden_inputs_leave_the_curves_uncertain(runs):
    repeats = make_composite(50, random_state=0, **runs[COMPOSITE_OBSERVED].iloc[0])
    assert (repeats[COMPOSITE_OBSERVED] == runs[COMPOSITE_OBSERVED].iloc[0]).all(axis=None)
    assert 0.1 < repeats["bending_0.0117"].std() / runs["bending_0.0117"].std() < 0.9


def test_material_inputs_have_a_quarter_of_their_range_as_deviation():
    drawn = draw_composite_inputs(20_000, random_state=0)
    for name, (low, high) in MATERIAL_RANGES.items():
        assert drawn[name].std() == pytest.approx((high - low) / 4, rel=0.02)
        assert kstest(drawn[name], beta(1.5, 1.5, low, high - low).cdf).statistic < 0.015


def test_tow_diameters_are_tied_by_the_fibre_fraction():
    drawn = draw_composite_inputs(5000, random_state=0)
    fraction = FIBRE_AREA_MM2 / (np.pi / 4 * drawn.tow_width_mm * drawn.tow_thickness_mm)
    assert fraction.between(0.62, 0.74).all()
    assert drawn.tow_width_mm.corr(drawn.tow_thickness_mm) < -0.8
    assert abs(drawn.tow_width_mm.corr(drawn.tow_gap_mm)) < 0.05


@pytest.mark.parametrize(
    ("held", "value", "other"),
    [("tow_thickness_mm", 0.38, "tow_width_mm"), ("tow_width_mm", 2.5, "tow_thickness_mm")],
)
def test_holding_a_diameter_is_conditioning_on_it(held, value, other):
    drawn = draw_composite_inputs(40_000, random_state=0)
    near = drawn[abs(drawn[held] / value - 1) < 0.005]
    exact = draw_composite_inputs(2000, random_state=1, **{held: value})
    assert ks_2samp(near[other], exact[other]).pvalue > 0.01


def test_homogenising_a_material_with_itself_changes_nothing():
    nu, v = np.array([0.3]), np.array([0.6])
    solid = isotropic(np.array([5e3]), nu)
    for mixed in homogenise_tow(solid, nu, solid, v), homogenise_lamina(solid, solid, v, 8 * v):
        np.testing.assert_allclose(astuple(mixed), astuple(solid))


def test_a_unidirectional_coupon_follows_the_rule_of_mixtures(inputs, ply):
    cell = (inputs.tow_width_mm + inputs.tow_gap_mm) * (inputs.tow_thickness_mm + 0.06)
    v = FIBRE_AREA_MM2 / cell
    modulus = v * 1e3 * inputs.fibre_axial_modulus_GPa + (1 - v) * 3000
    np.testing.assert_allclose(tension_curves(ply, SMALL, [0])[:, 0] / SMALL, modulus)
    strength = tension_curves(ply, np.linspace(0, 0.03, 301), [0]).max(axis=1)
    expected = modulus * inputs.fibre_strength_GPa / inputs.fibre_axial_modulus_GPa
    np.testing.assert_allclose(strength, expected, rtol=0.01)


@pytest.mark.parametrize("turn", [0, 13, 22.5, 70])
def test_the_laminate_is_quasi_isotropic(even_ply, turn):
    U1, U4 = np.array([[3, 3, 2, 4], [1, 1, 6, -4]]) @ plane_stiffness(even_ply.elastic) / 8
    stress = tension_curves(even_ply, SMALL, np.add(LAYUP, turn))[:, 0]
    np.testing.assert_allclose(stress / SMALL, (U1**2 - U4**2) / U1)


def test_an_off_axis_ply_has_the_textbook_modulus(even_ply):
    E1, E2, G12, nu12 = astuple(even_ply.elastic)
    c2, s2 = 0.75, 0.25
    compliance = c2**2 / E1 + s2**2 / E2 + c2 * s2 * (1 / G12 - 2 * nu12 / E1)
    np.testing.assert_allclose(tension_curves(even_ply, SMALL, [30])[:, 0], SMALL / compliance)


def test_the_elastic_beam_has_the_flexural_modulus_of_laminate_theory(even_ply):
    Q11, Q22, Q12, Q66 = plane_stiffness(even_ply.elastic)
    # The plies' shares of the section's second moment are 37, 19 + 7 and 1 in 64.
    diagonal = (Q11 + Q22 + 2 * Q12) / 4
    D11 = (37 * Q11 + 26 * (diagonal + Q66) + Q22) / 64
    D22 = (37 * Q22 + 26 * (diagonal + Q66) + Q11) / 64
    D12 = (38 * Q12 + 26 * (diagonal - Q66)) / 64
    np.testing.assert_allclose(bending_curves(even_ply, SMALL)[:, 0] / SMALL, D11 - D12**2 / D22)


def test_a_beam_softer_in_compression_has_the_reduced_modulus(ply):
    E_t, E_c = ply.elastic.E1, ply.elastic.E1 * ply.compression_ratio
    stress = section_curves(ply, SMALL * [1, 2, 3], [0] * 8)[:, -1]
    reduced = 4 * E_t * E_c / (np.sqrt(E_t) + np.sqrt(E_c)) ** 2
    np.testing.assert_allclose(stress / (3 * SMALL), reduced, rtol=2e-3)


def test_the_deflection_of_a_power_law_beam():
    kappa = np.linspace(0, 1, 2001)
    omega = 1 - (7 / 8) ** 3
    # With κ ∝ σ², the first moment of the curvature is 3κ/4.
    strain = _flexural_strain(kappa, np.sqrt(kappa)[None])[0]
    np.testing.assert_allclose(strain, (omega + (1 - omega) * 0.75) * kappa, atol=2e-4)


def test_shear_follows_the_resins_hardening_law(ply):
    state = PlyState(ply, 1)
    for gamma in np.linspace(0, 0.1, 200):
        Q66 = state.advance(np.array([0, 0, gamma])[:, None, None] * np.ones(6))[3]
    flow = ply.K0 + (ply.K1 - ply.K0) * (1 - np.exp(-ply.delta * state.p)) + ply.H * state.p
    assert (state.p > 0.05).all()
    np.testing.assert_allclose(np.sqrt(3) * Q66 * 0.1, flow, rtol=1e-4)


def test_damage_does_not_heal(ply):
    state, strain = PlyState(ply, 1), np.array([0.025, 0.03, 0])[:, None, None] * np.ones(6)
    state.advance(strain)
    assert (state.advance(0 * strain)[:2, 0] < 0.9 * plane_stiffness(ply.elastic)[:2]).all()


def test_both_tests_reach_the_inelastic_range(runs):
    for strains, columns in (TENSION_STRAINS, TENSION_COLUMNS), (BENDING_STRAINS, BENDING_COLUMNS):
        secant = runs[columns].to_numpy() / strains
        np.testing.assert_allclose(secant[:, 9], secant[:, 4], rtol=1e-3)
        assert (secant[:, -1] < 0.99 * secant[:, 4]).all()
        assert np.median(secant[:, -1] / secant[:, 4]) < 0.95
        assert (np.diff(secant) < 1e-3 * secant[:, :1]).all()


def test_the_load_steps_are_small_enough(ply):
    fine = tension_curves(ply, np.arange(1, 545) * TENSION_STRAINS[0] / 4)[:, 3::4]
    assert abs(tension_curves(ply, TENSION_STRAINS) - fine).max() < 0.005 * fine.max()
    coarse, fine = (bending_curves(ply, BENDING_STRAINS, n_steps=n) for n in (120, 960))
    np.testing.assert_allclose(coarse.max(axis=1), fine.max(axis=1), rtol=0.01)
    assert np.quantile(abs(coarse / fine - 1), 0.9) < 0.01


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"colour": 1}, "an input to hold must be one of"),
        ({"tow_gap_mm": [1, 2]}, "tow_gap_mm must be one finite number"),
        ({"tow_gap_mm": -1}, "tow_gap_mm must be positive"),
        ({"tow_thickness_mm": 2}, "tow_thickness_mm must be from"),
        ({"tow_thickness_mm": 0.1, "tow_width_mm": 2}, "no room"),
        ({"resin_poisson": 0.7}, "resin_poisson must be below 0.5"),
    ],
)
def test_bad_inputs_are_named(given, message):
    with pytest.raises(ValueError, match=message):
        make_composite(3, **given)


def test_missing_inputs_are_named(inputs):
    with pytest.raises(ValueError, match="lack resin_poisson"):
        simulate_composite(inputs.drop(columns="resin_poisson"))


@pytest.fixture(scope="module")
def fresh():
    return make_composite(4000, random_state=1)


@pytest.mark.parametrize("sampler", ["auto", "mcs", "plom", "score_matching"])
def test_the_papers_800_runs_give_its_two_densities_and_every_spread(sampler, runs, fresh):
    rows = ManifoldGenerator(sampler, random_state=0).fit(runs).sample(4000)
    probes = ["bending_0.0117", "tension_0.0150"]
    assert len(runs) == 800
    assert ks_2samp(rows[probes], fresh[probes]).statistic.max() < 0.06
    assert (rows.std() / fresh.std()).between(0.9, 1.1).all()
