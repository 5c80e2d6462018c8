"""How a table is split, and how generated rows are scored against the rows that were held out."""

from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import pairwise_distances_argmin_min, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.preprocessing import StandardScaler

from benchmarks.batch import MEMORY
from manifold_generative.numerics.checks import Array

N_GENERATED = 4000


class Split(NamedTuple):
    """Distinct rows of one table, some to train on and others held out."""

    train: Array
    held_out: Array
    seed: int

    @classmethod
    def of(cls, table: Array, seed: int) -> Split:
        """65% of the distinct rows to train on, at most 2,000, and at most 1,000 of the others."""
        distinct = np.unique(table, axis=0)
        size = min(len(distinct) * 65 // 100, 2000)
        train, rest = train_test_split(distinct, train_size=size, random_state=seed)
        return cls(train, rest[:1000], seed)


def n_splits(table: Array) -> int:
    """Small tables give noisier scores, so they are split more often."""
    return 6 if len(table) < 300 else 2


def classifier_auc(real: Array, generated: Array) -> float:
    """How well extremely randomised trees tell two sets of rows apart: 0.5 is not at all."""
    pca = PCA(svd_solver="full")
    components = pca.fit_transform(np.r_[real, generated])
    needed = 1 + int((pca.explained_variance_ratio_.cumsum() < 0.999).sum())
    is_generated = np.arange(len(components)) >= len(real)
    trees = ExtraTreesClassifier(min_samples_leaf=2, random_state=0)
    folds = StratifiedKFold(shuffle=True, random_state=0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        chances = cross_val_predict(
            trees, components[:, : min(needed, 30)], is_generated, cv=folds, method="predict_proba"
        )
    return float(roc_auc_score(is_generated, chances[:, 1]))


def novelty(train: Array, real: Array, generated: Array) -> float:
    """How far generated rows keep from the training rows, relative to real ones: copies give 0."""
    ours, theirs = (pairwise_distances_argmin_min(rows, train)[1] for rows in (generated, real))
    typical = np.median(ours) / np.median(theirs)
    nearest_tenth = np.percentile(ours, 10) / np.percentile(theirs, 10)
    return float(min(typical, 2 * nearest_tenth))


@MEMORY.cache
def score(split: Split, generated: Array, n_batches: int) -> dict[str, float]:
    """The AUC averaged over `n_batches` of the generated rows, their novelty and their spread."""
    varying = (split.train != split.train[0]).any(axis=0)
    scaler = StandardScaler().fit(split.train[:, varying])
    shuffled = np.random.default_rng(split.seed).permutation(generated)
    train, real, made = (
        scaler.transform(rows[:, varying]) for rows in (split.train, split.held_out, shuffled)
    )
    batches = np.split(made[: n_batches * len(real)], n_batches)
    low, middle, high = np.quantile(made.std(axis=0), [0.05, 0.5, 0.95]).tolist()
    return {
        "auc": float(np.mean([classifier_auc(real, batch) for batch in batches])),
        "novelty": novelty(train, real, made[:2000]),
        "spread_low": low,
        "spread": middle,
        "spread_high": high,
    }


def crps_of_quantiles(quantiles: Array, levels: Array, actual: Array) -> Array:
    """The continuous ranked probability score, as twice the mean pinball loss over even levels."""
    miss = actual[..., None] - quantiles
    return np.asarray(2 * (miss * (levels - (miss < 0))).mean(axis=-1))
