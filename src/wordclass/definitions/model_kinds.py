"""The kinds of model, and the ranges of the settings that both training and loading check."""

from typing import Literal, get_args

# Typer and msgspec read these at run time, so they are not `type` statements.
Kind = Literal["bayes", "hmm", "gibbs", "trigram", "network"]
Recipe = Literal["smoothed", "penalty", "floor", "add-one"]

KINDS: tuple[Kind, ...] = get_args(Kind)
RECIPES: tuple[Recipe, ...] = get_args(Recipe)
TEXTBOOK_RECIPES = "penalty", "floor", "add-one"

PENALTY_RANGE = -1e4, 0
FLOOR_RANGE = 1e-100, 1
SEED_RANGE = 0, 2**63 - 1
BURN_IN_RANGE = 0, 1_000_000
SAMPLES_RANGE = 1, 1_000_000

# Gibbs sweeps, for training and for sampling from a model of any other kind.
DEFAULT_BURN_IN, DEFAULT_SAMPLES = 1000, 3000
