"""`wordclass.from_tables`: builds an HMM from explicit probability tables."""

import math
from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np

from wordclass.api.tagger import Tagger
from wordclass.core.batch import from_words
from wordclass.core.corpus import as_corpus
from wordclass.core.sparse import CsrMatrix
from wordclass.core.tagset import TagSet
from wordclass.definitions.errors import ShapeError, WordclassError
from wordclass.definitions.schema import UPOS
from wordclass.models.explicit_hmm import MAX_STATES, ExplicitHMM
from wordclass.models.probability_tables import START, Table
from wordclass.pipeline.pipeline import Pipeline
from wordclass.training.tokenization.tokenizer import train_tokenizer

_SUM_TOLERANCE = 1e-6


def from_tables(transitions: Table, emissions: Table) -> Tagger:
    """Return a `Tagger` for the hidden Markov model with these probability tables.

    Missing entries are 0. A row may sum to less than 1, and is not normalized.

    Args:
        transitions: State → next state → probability. The start state is "#" or `wordclass.START`.
        emissions: State → word → probability. Its keys define the states.

    Raises:
        ShapeError: A table is not a mapping of mappings with string keys.
        WordclassError: A probability is invalid, a row sums to more than 1, a state is unknown, the
            start row is missing, or there are too many states or no emissions.
    """
    transition_rows = _validate_table("transitions", transitions)
    emission_rows = _validate_table("emissions", emissions)
    state_names = list(emission_rows)
    if not 0 < len(state_names) <= MAX_STATES:
        raise WordclassError(f"emissions has {len(state_names)} states; give 1 to {MAX_STATES}")
    if invalid_names := [
        name for name in state_names if not (isinstance(name, str) and name.isprintable() and name)
    ]:
        raise ShapeError(f"a state's name should be printable text, not {invalid_names[0]!r:.60}")
    start: Any = START if START in transition_rows or "#" in state_names else "#"
    if start not in transition_rows:
        key = "wordclass.START, since '#' is a state" if "#" in state_names else "'#'"
        raise WordclassError(f"transitions has no row for the start; add one under the key {key}")

    state_ids = {name: state for state, name in enumerate(state_names)}
    transition_matrix = np.zeros((len(state_names) + 1, len(state_names)))
    for name, row in transition_rows.items():
        row_states = list(row) if name == start else [name, *row]
        if unknown_states := [state for state in row_states if state not in state_ids]:
            raise WordclassError(
                f"transitions[{name!r}] names the unknown state {unknown_states[0]!r}; "
                f"give it a row of emissions, or choose from {', '.join(state_names)}"
            )
        transition_matrix[
            state_ids.get(name, -1), [state_ids[next_state] for next_state in row]
        ] = list(row.values())

    word_ids: dict[str, int] = {}
    entries = [
        (word_ids.setdefault(word, len(word_ids)), state_ids[name], probability)
        for name, row in emission_rows.items()
        for word, probability in row.items()
        if probability
    ]
    if not entries:
        raise WordclassError("no state emits any word; give some word a probability above 0")
    rows = CsrMatrix.from_coordinates(*map(np.array, zip(*entries, strict=True)))
    model = ExplicitHMM(transition_matrix, from_words(list(word_ids)), rows)
    # A placeholder corpus gives a tokenizer with only the default rules.
    tokenizer = train_tokenizer(as_corpus([[("a", "A")]])).with_protected_words(word_ids)
    return Tagger(Pipeline(tokenizer, model, TagSet({UPOS: state_names})))


def _validate_table(name: str, table: Table) -> dict[Any, dict[str, float]]:
    if not isinstance(table, Mapping) or not all(
        isinstance(row_value, Mapping) for row_value in table.values()
    ):
        raise ShapeError(f"{name} should be a dict of dicts of probabilities, not {table!r:.60}")
    for state, row in table.items():
        for key, value in row.items():
            if not isinstance(key, str):
                raise ShapeError(
                    f"the keys of {name}[{state!r}] should be strings, not {key!r:.60}"
                )
            if not isinstance(value, Number) or isinstance(value, complex) or not float(value) >= 0:
                raise WordclassError(
                    f"{name}[{state!r}][{key!r}] is {value!r:.60}, which is negative or not a "
                    "number; give a probability from 0 to 1, and not its logarithm"
                )
        if (total := math.fsum(row.values())) > 1 + _SUM_TOLERANCE:
            raise WordclassError(
                f"the row {name}[{state!r}] sums to {total:.7g}, which is more than 1; correct it, "
                "or divide it by its sum"
            )
    return {
        state: {key: float(probability) for key, probability in row.items()}
        for state, row in table.items()
    }
