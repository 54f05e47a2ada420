"""Converting the state of an earlier format to the current one."""

from typing import Any

import msgspec
import numpy as np

from wordclass.core.model_state import ModelState
from wordclass.definitions.arrays import Array

_RANK_STEP = 16  # the rank of the transition factors must be a multiple of this


class _Format1Settings(msgspec.Struct):
    """The values are untyped here, because each part's loader validates them."""

    kind: Any = msgspec.field(name="kind")
    columns: Any = msgspec.field(name="columns")
    contractions: Any = msgspec.field(name="contractions")
    lexicon: Any = msgspec.field(name="lexicon")


def migrate_state(state: ModelState, version: int) -> ModelState:
    """Return `state`, which has the format `version`, in the current format.

    Raises:
        StateError: A setting or array that the migration needs is missing or invalid.
    """
    match version:
        case 1:
            return _migrate_format_1(state)
        case 2:
            return _migrate_format_2(state)
    return state


def _migrate_format_1(state: ModelState) -> ModelState:
    """Format 1 had no parts: one mapping of settings, and one of arrays."""
    settings = state.parse_settings(_Format1Settings)
    tokenizer_arrays: dict[str, Array] = {
        "boundaries": state.get_array("boundaries", np.int8, None),
        "cuts": state.get_array("cuts", np.int64, None, 2),
        "vocabulary": np.zeros((0, 2), np.int64),
    }
    tokenizer_settings = {"is_unspaced": False, "protected": [], "rules": []}
    parts = {
        "about": ModelState({"language": None, "licence": None, "credits": None}, {}),
        "tagset": ModelState({"columns": settings.columns}, {}),
        "tokeniser": ModelState(tokenizer_settings, tokenizer_arrays),
        "contractions": ModelState({"entries": settings.contractions, "respellings": {}}, {}),
        "model": _migrate_network(state) if settings.kind == "network" else _migrate_counts(state),
        "lookups": ModelState({}, {}),
    }
    if settings.lexicon:
        parts["lexicon"] = ModelState({"entries": settings.lexicon}, {})
    return ModelState.from_parts(parts)


def _migrate_counts(state: ModelState) -> ModelState:
    lengths = state.get_array("lengths", np.int64, None, within=(0, np.iinfo(np.int32).max))
    arrays: dict[str, Array] = {
        "words.text": state.get_array("spellings", np.uint8, None),
        "words.lengths": lengths.astype(np.int32),
    }
    return state | ModelState({}, arrays)


def _migrate_network(state: ModelState) -> ModelState:
    """The transition table is factorized exactly, as its product with the identity matrix."""
    transitions = state.get_array("transitions", np.float32, None, None)
    row_count, padding = len(transitions), -len(transitions) % _RANK_STEP
    arrays: dict[str, Array] = {
        "candidate": state.get_array("news", np.float32, None, None),
        "output": state.get_array("output", np.float32, None, None).T,
        "prior": state.get_array("prior", np.float32, None, None).T,
        "outgoing": np.pad(transitions, [(0, 0), (0, padding)]),
        "incoming": np.eye(row_count, row_count + padding, dtype=np.float32),
    }
    settings = {
        "kind": "network",
        "shape": {"vector": 64, "hidden": 128, "window": 3},
        "templates": 13,
        "rank": row_count + padding,
        "unit": state.settings.get("unit"),
        "inverse_temperature": state.settings.get("sharpness"),
    }
    return ModelState(settings, state.arrays | arrays)


def _migrate_format_2(state: ModelState) -> ModelState:
    """Format 2 had no context model, and a fixed ranking that these weights reproduce.

    It chose the most probable edit script, weighting known lemmas by 200, in the predicted case.
    """
    lookups = state.get_part("lookups")
    if not lookups.has_part("lemma"):
        return state
    lookups.get_part("lemma").settings["context"] = {}
    weights = np.array([0, 1, np.log(200), -100, 1, 0, 0, 0, 0, 0], np.float32)
    arrays: dict[str, Array] = {
        "lookups/lemma/weights": weights,
        "lookups/lemma/trusted_keys": np.empty(0, np.int64),
        "lookups/lemma/context/keys": np.empty(0, np.int64),
        "lookups/lemma/context/lemma_counts": np.empty(0, np.uint8),
        "lookups/lemma/context/lemma_ids": np.empty(0, np.int32),
        "lookups/lemma/context/weights": np.zeros_like(weights),
    }
    return state | ModelState({}, arrays)
