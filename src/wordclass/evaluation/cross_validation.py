"""Splitting a corpus into folds, and averaging the scores on them."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple, TypedDict

import numpy as np

from wordclass.core.corpus import Corpus
from wordclass.definitions.errors import InputError, Parameter

_MAX_CURVE_POINTS = 8


class Split(NamedTuple):
    train: Corpus
    test: Corpus


class FoldScores(TypedDict):
    """Means over the folds in which each is defined."""

    kind: str
    accuracy: float | None
    sentence_accuracy: float | None
    known_accuracy: float | None
    unseen_accuracy: float | None
    deviation: float | None  # the standard deviation of `folds`
    folds: list[float]  # each fold's accuracy


def make_folds(corpus: Corpus, fold_count: int) -> list[Split]:
    """Return `fold_count` splits. Raise InputError if `corpus` has fewer sentences than that.

    Each test set is contiguous, so that few documents are in both the training and the test set.
    """
    if fold_count > len(corpus):
        raise InputError(
            t"{len(corpus)} sentences cannot make {fold_count} folds; "
            t"give fewer {Parameter('folds')}",
            corpus.name,
        )
    indices = np.arange(len(corpus))
    return [
        Split(
            corpus.select_sentences(np.delete(indices, test_indices)),
            corpus.select_sentences(test_indices),
        )
        for test_indices in np.array_split(indices, fold_count)
    ]


def average_folds(kind: str, summaries: Sequence[dict[str, Any]]) -> FoldScores:
    """Return the mean scores. `summaries` has the `Evaluation.summary()` of each fold."""

    def compute_mean(name: str) -> float | None:
        values = [summary[name] for summary in summaries if summary[name] is not None]
        return fmean(values) if values else None

    accuracies = [summary["accuracy"] for summary in summaries]
    return FoldScores(
        kind=kind,
        accuracy=compute_mean("accuracy"),
        sentence_accuracy=compute_mean("sentence_accuracy"),
        known_accuracy=compute_mean("known_accuracy"),
        unseen_accuracy=compute_mean("unseen_accuracy"),
        deviation=stdev(accuracies) if len(accuracies) > 1 else None,
        folds=accuracies,
    )


def list_curve_sizes(splits: Sequence[Split]) -> list[int]:
    """Return the sentence counts of a learning curve. Each is about twice the one before."""
    max_size = min(len(split.train) for split in splits)
    return sorted({max(max_size >> halvings, 1) for halvings in range(_MAX_CURVE_POINTS)})
