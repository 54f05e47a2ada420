"""The stored settings of a counting model."""

from typing import Annotated

import msgspec

from wordclass.definitions.model_kinds import (
    BURN_IN_RANGE,
    FLOOR_RANGE,
    PENALTY_RANGE,
    SAMPLES_RANGE,
    SEED_RANGE,
    Kind,
    Recipe,
)


def _make_range_constraint(bounds: tuple[float, float]) -> msgspec.Meta:
    return msgspec.Meta(ge=bounds[0], le=bounds[1])


class CountingSettings(msgspec.Struct, frozen=True):
    kind: Kind = msgspec.field(name="kind")
    recipe: Recipe = msgspec.field(name="recipe")
    penalty: Annotated[float, _make_range_constraint(PENALTY_RANGE)] = msgspec.field(name="penalty")
    floor: Annotated[float, _make_range_constraint(FLOOR_RANGE)] = msgspec.field(name="floor")


class SamplingSettings(msgspec.Struct):
    """Stored in addition to `CountingSettings` if the kind is "gibbs"."""

    burn_in: Annotated[int, _make_range_constraint(BURN_IN_RANGE)] = msgspec.field(name="burn_in")
    samples: Annotated[int, _make_range_constraint(SAMPLES_RANGE)] = msgspec.field(name="samples")
    seed: Annotated[int, _make_range_constraint(SEED_RANGE)] = msgspec.field(name="seed")
    start_tag: Annotated[int, msgspec.Meta(ge=0)] = msgspec.field(name="start_tag")
