"""Fitting a conditional log-linear model over hashed features by AdaGrad."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordclass.core.batch import lengths_to_offsets
from wordclass.definitions.arrays import (
    BoolArray,
    Float32Array,
    Float64Array,
    Int32Array,
    Int64Array,
)
from wordclass.jit.decorators import kernel
from wordclass.morphology.lemmatizer.linear import (
    EDIT_LOG_PROBABILITY,
    INACTIVE,
    NAMED_WEIGHT_COUNT,
    compute_score,
)

_MAX_HASH_BITS = 17


class Choices(NamedTuple):
    """Example `e` chooses among the next `row_counts[e]` rows. Any number may be correct."""

    row_counts: Int64Array
    features: Int32Array  # (row_count, feature_count): indices of weights
    log_probabilities: Float64Array
    is_correct: BoolArray

    @classmethod
    def concatenate(cls, parts: Sequence[Choices]) -> Choices:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def select(self, example_mask: BoolArray) -> Choices:
        rows = example_mask.repeat(self.row_counts)
        return Choices(
            self.row_counts[example_mask],
            self.features[rows],
            self.log_probabilities[rows],
            self.is_correct[rows],
        )


def resize_weights(weights: Float32Array, feature_count: int) -> Float32Array:
    """Return weights that give the same scores, with room for about `feature_count` features."""
    named, hashed = np.split(weights, [NAMED_WEIGHT_COUNT])
    capacity = 1 << min(int(feature_count).bit_length(), _MAX_HASH_BITS)
    return np.append(named, np.tile(hashed, max(capacity // len(hashed), 1)))


def fit_weights(
    weights: Float32Array, choices: Choices, learning_rate: float, epoch_count: int
) -> Float32Array:
    """Return `weights` after gradient ascent on the log probability of the correct rows."""
    weights, squared_gradients = weights.copy(), np.ones(len(weights))
    row_offsets, rng = lengths_to_offsets(choices.row_counts), np.random.default_rng(0)
    probabilities = np.empty(choices.row_counts.max(initial=0))
    for epoch in range(epoch_count):
        order = rng.permutation(len(choices.row_counts))
        rate = learning_rate * (1 - epoch / epoch_count)
        _run_epoch(choices, row_offsets, order, rate, probabilities, squared_gradients, weights)
    return weights


def find_best_rows(weights: Float32Array, choices: Choices) -> Int64Array:
    """Return the index of each example's highest-scoring row."""
    scores = weights[choices.features].sum(1)
    scores += weights[EDIT_LOG_PROBABILITY] * choices.log_probabilities
    example_indices = np.arange(len(choices.row_counts)).repeat(choices.row_counts)
    return np.lexsort((-scores, example_indices))[lengths_to_offsets(choices.row_counts)[:-1]]


@kernel
def _run_epoch(
    choices: Choices,
    row_offsets: Int64Array,
    order: Int64Array,
    learning_rate: float,
    probabilities: Float64Array,
    squared_gradients: Float64Array,
    weights: Float32Array,
) -> None:
    for example in order:
        rows = range(row_offsets[example], row_offsets[example + 1])
        max_score = -np.inf
        for position, row in enumerate(rows):
            score = compute_score(weights, choices.features[row], choices.log_probabilities[row])
            probabilities[position], max_score = score, max(max_score, score)
        total = correct_total = 0.0
        for position, row in enumerate(rows):
            probabilities[position] = math.exp(max(probabilities[position] - max_score, -50.0))
            total += probabilities[position]
            correct_total += probabilities[position] * choices.is_correct[row]

        if not correct_total:
            continue

        real_gradient = 0.0
        for position, row in enumerate(rows):
            target = choices.is_correct[row] / correct_total
            gradient = probabilities[position] * (1 / total - target)
            real_gradient += gradient * choices.log_probabilities[row]
            for index in choices.features[row]:
                if index != INACTIVE:
                    squared_gradients[index] += gradient**2
                    weights[index] -= learning_rate * gradient / math.sqrt(squared_gradients[index])
        squared_gradients[EDIT_LOG_PROBABILITY] += real_gradient**2
        weights[EDIT_LOG_PROBABILITY] -= (
            learning_rate * real_gradient / math.sqrt(squared_gradients[EDIT_LOG_PROBABILITY])
        )
