"""Simulators that are unlike the public tables and the package's own examples."""

from collections.abc import Callable

import numpy as np


def cooling_fin(rng: np.random.Generator, n: int) -> np.ndarray:
    """Conductivity, film coefficient and base temperature; the profile of a pin fin; its heat."""
    k, h = rng.uniform(15, 200, (n, 1)), rng.lognormal(3.5, 0.4, (n, 1))
    base, length, diameter = rng.normal(80, 8, (n, 1)), 0.1, 0.005
    m, x = np.sqrt(4 * h / (k * diameter)), np.linspace(0, length, 31)[1:]
    profile = base * np.cosh(m * (length - x)) / np.cosh(m * length)
    heat = k * np.pi * diameter**2 / 4 * m * base * np.tanh(m * length)
    return np.c_[k, h, base, profile, heat]


def titration(rng: np.random.Generator, n: int) -> np.ndarray:
    """A weak acid's strength and amount, and its pH curve as read by a noisy meter."""
    pka, end = rng.choice([3.8, 4.8, 6.4], (n, 1)), rng.normal(25, 3, (n, 1))
    share = np.linspace(1, 40, 40) / end
    buffered = pka + np.log10(share / (1 - share).clip(1e-3))
    excess = 12.5 + np.log10((share - 1).clip(1e-3) / (1 + share))
    return np.c_[pka, end, np.where(share < 1, buffered, excess) + rng.normal(0, 0.03, (n, 40))]


def two_link_arm(rng: np.random.Generator, n: int) -> np.ndarray:
    """The elbow and hand of an arm with free joints, a torus, and the torques that hold it."""
    shoulder = rng.vonmises(0.5, 1, n)
    forearm = shoulder + rng.uniform(-np.pi, np.pi, n)
    elbow = np.c_[np.cos(shoulder), np.sin(shoulder)]
    hand = elbow + 0.6 * np.c_[np.cos(forearm), np.sin(forearm)]
    payload = rng.gamma(4, 5, n)
    return np.c_[elbow, hand, payload * hand[:, 0], payload * (hand - elbow)[:, 0]]


def epidemic(rng: np.random.Generator, n: int) -> np.ndarray:
    """Contact and recovery rates, and 25 weeks of an SIR epidemic from a hidden first seed."""
    contact, recovery = rng.uniform(0.2, 0.6, n), rng.beta(8, 50, n)
    ill, susceptible, weeks = rng.lognormal(-7, 0.7, n), np.ones(n), []
    for day in range(175):
        caught = contact * susceptible * ill
        susceptible, ill = susceptible - caught, ill + caught - recovery * ill
        if day % 7 == 6:
            weeks.append(ill)
    return np.column_stack([contact, recovery, *weeks, 1 - susceptible])


def spring_chain(rng: np.random.Generator, n: int) -> np.ndarray:
    """Twelve free stiffnesses of a shear building, and its six lowest natural frequencies."""
    k, floors = rng.uniform(0.5, 1.5, (n, 12)), np.arange(12)
    stiffness = np.zeros((n, 12, 12))
    stiffness[:, floors, floors] = k + np.c_[k[:, 1:], np.zeros(n)]
    stiffness[:, floors[1:], floors[:-1]] = -k[:, 1:]
    return np.c_[k, np.sqrt(np.linalg.eigvalsh(stiffness)[:, :6])]


BOREHOLE_BOX = [
    [0.05, 100, 63e3, 990, 63, 700, 1120, 9855],
    [0.15, 5e4, 116e3, 1110, 116, 820, 1680, 12045],
]


def borehole_of(x: np.ndarray) -> np.ndarray:
    """The flow of water through a borehole between two aquifers, from eight inputs."""
    rw, r, tu, hu, tl, hl, length, kw = x.T[..., None]
    resistance = np.log(r / rw) * (1 + tu / tl) + 2 * length * tu / (rw**2 * kw)
    return np.asarray(2 * np.pi * tu * (hu - hl) / resistance)


def borehole(rng: np.random.Generator, n: int) -> np.ndarray:
    """Eight uniform inputs, and the borehole's flow."""
    return np.hstack([x := rng.uniform(BOREHOLE_BOX[0], BOREHOLE_BOX[1], (n, 8)), borehole_of(x)])


def resonance_of(x: np.ndarray) -> np.ndarray:
    """A driven oscillator's amplitude at 30 frequencies, from its own, its damping and the load."""
    (natural, damping, load), driving = x.T[..., None], np.linspace(0.4, 1.7, 30)
    return np.asarray(load / np.hypot(natural**2 - driving**2, 2 * damping * natural * driving))


def ishigami_of(x: np.ndarray) -> np.ndarray:
    """Ishigami's function of three angles."""
    return np.sin(x[:, :1]) * (1 + 0.1 * x[:, 2:] ** 4) + 7 * np.sin(x[:, 1:2]) ** 2


def ishigami(rng: np.random.Generator, n: int) -> np.ndarray:
    """Three uniform angles, and Ishigami's function of them."""
    return np.hstack([x := rng.uniform(-np.pi, np.pi, (n, 3)), ishigami_of(x)])


# Those whose rows are scored for faithfulness.
SIMULATORS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "cooling fin": cooling_fin,
    "titration": titration,
    "two-link arm": two_link_arm,
    "epidemic": epidemic,
    "spring chain": spring_chain,
}
