"""Fitted models that several files of tests need."""

from copy import deepcopy
from functools import cache

from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator


@cache
def _fitted(seed):
    return ManifoldGenerator(random_state=0).fit(make_oscillator(300, seed))


def oscillator_model(seed=0):
    "The default model of 300 runs. It is a copy, so that no test moves another's random stream."
    return deepcopy(_fitted(seed))
