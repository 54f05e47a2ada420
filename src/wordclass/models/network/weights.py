"""The network's weights, as they are saved.

vector[w]    = Σ embeddings[feature of w]
candidate[w] = vector[w] · candidate
gate[w]      = clip((vector[w] · gates + 1) / 4, 0, 1)
state[w]     = state[v] + gate[v] * (candidate[v] - state[v]), or 0 at a sentence boundary
hidden[w]    = relu([vector[w-1], vector[w], vector[w+1]] · window + state[w] + hidden_bias[casing])
score[w, t]  = hidden[w] · output[t] + output_bias[t]
prior[w, t]  = vector[w] · prior[t] + prior_bias[t]       (only selects the candidate tags)

For the first half of the hidden units `v` is the word before `w`, and for the rest the word after,
so the recurrent state reaches both ends of the sentence. Every product but that with `output`
depends on one word only.
"""

from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from wordclass.core.model_state import ModelState, require
from wordclass.decoding.transitions import RANK_STEP, LowRank
from wordclass.definitions.arrays import Float32Array, Int8Array, Int64Array
from wordclass.models.network.features import CASINGS, DICTIONARY_EDIT, FEATURES, STEM
from wordclass.morphology.dictionary import Dictionary

# Constants, so that kernels can hold a whole layer in registers.
EMBEDDING_SIZE, HIDDEN_SIZE, WINDOW_SIZE = 64, 128, 3
STATE_SIZE = HIDDEN_SIZE // 2  # of the recurrent state in each direction
INT8_MAX = 127
_MAX_TYPICAL_CONTRIBUTION = 120  # leaves headroom below INT8_MAX for other words
_LAYER_SIZES = {"vector": EMBEDDING_SIZE, "hidden": HIDDEN_SIZE, "window": WINDOW_SIZE}


class _Settings(msgspec.Struct):
    shape: dict[str, int] = msgspec.field(name="shape")
    template_count: int = msgspec.field(name="templates")
    rank: Annotated[int, msgspec.Meta(gt=0, multiple_of=RANK_STEP)] = msgspec.field(name="rank")
    embedding_scale: Annotated[float, msgspec.Meta(ge=1e-6, le=1e3)] = msgspec.field(name="unit")
    inverse_temperature: Annotated[float, msgspec.Meta(ge=0.01, le=100)] = msgspec.field(
        name="inverse_temperature"
    )


class Layers(NamedTuple):
    """The dense weights that all tags share, in float32."""

    padding: Float32Array  # the vector of a neighbor outside the sentence
    window: Float32Array
    candidate: Float32Array
    gates: Float32Array
    hidden_bias: Float32Array

    @staticmethod
    def get_shapes() -> list[tuple[int, ...]]:
        projection_shape = EMBEDDING_SIZE, HIDDEN_SIZE
        return [
            (EMBEDDING_SIZE,),
            (WINDOW_SIZE * EMBEDDING_SIZE, HIDDEN_SIZE),
            projection_shape,
            projection_shape,
            (CASINGS, HIDDEN_SIZE),
        ]

    @classmethod
    def from_state(cls, state: ModelState) -> Layers:
        return cls(
            padding=state.get_array("padding", np.float32, EMBEDDING_SIZE),
            window=state.get_array("window", np.float32, WINDOW_SIZE * EMBEDDING_SIZE, HIDDEN_SIZE),
            candidate=state.get_array("candidate", np.float32, EMBEDDING_SIZE, HIDDEN_SIZE),
            gates=state.get_array("gates", np.float32, EMBEDDING_SIZE, HIDDEN_SIZE),
            hidden_bias=state.get_array("hidden_bias", np.float32, CASINGS, HIDDEN_SIZE),
        )

    def to_arrays(self) -> dict[str, Float32Array]:
        return {
            "padding": self.padding,
            "window": self.window,
            "candidate": self.candidate,
            "gates": self.gates,
            "hidden_bias": self.hidden_bias,
        }

    def stack_projections(self) -> Float32Array:
        """Return the matrix from a word vector to its window contributions and its candidate."""
        return np.hstack(
            [*self.window.reshape(WINDOW_SIZE, EMBEDDING_SIZE, HIDDEN_SIZE), self.candidate]
        )


class TagWeights(NamedTuple):
    """A row for each tag. The factors of the transitions have one more, for the boundary."""

    output: Float32Array
    output_bias: Float32Array
    prior: Float32Array
    prior_bias: Float32Array
    outgoing: Float32Array
    incoming: Float32Array

    @classmethod
    def from_state(cls, state: ModelState, tag_count: int, rank: int) -> TagWeights:
        return cls(
            output=state.get_array("output", np.float32, tag_count, HIDDEN_SIZE),
            output_bias=state.get_array("output_bias", np.float32, tag_count),
            prior=state.get_array("prior", np.float32, tag_count, EMBEDDING_SIZE),
            prior_bias=state.get_array("prior_bias", np.float32, tag_count),
            outgoing=state.get_array("outgoing", np.float32, tag_count + 1, rank),
            incoming=state.get_array("incoming", np.float32, tag_count + 1, rank),
        )

    def to_arrays(self) -> dict[str, Float32Array]:
        return {
            "output": self.output,
            "output_bias": self.output_bias,
            "prior": self.prior,
            "prior_bias": self.prior_bias,
            "outgoing": self.outgoing,
            "incoming": self.incoming,
        }


class Weights(NamedTuple):
    template_count: int  # the number of features per word
    feature_hashes: Int64Array
    embeddings: Int8Array  # [feature, EMBEDDING_SIZE], quantized by `embedding_scale`
    embedding_scale: float
    layers: Layers
    tags: TagWeights
    contribution_scales: Float32Array  # [hidden unit], the scale of a word's int8 contributions
    inverse_temperature: float = 1.0  # scales all scores, to calibrate the probabilities
    dictionary: Dictionary | None = None  # the source of the features from DICTIONARY_EDIT on

    @classmethod
    def from_float_weights(
        cls,
        feature_hashes: Int64Array,
        embeddings: Float32Array,
        layers: Layers,
        tags: TagWeights,
        vectors: Float32Array,
        dictionary: Dictionary | None,
    ) -> Weights:
        """Quantize trained weights. `vectors`, of typical words, calibrate the int8 range."""
        embedding_scale = max(float(np.abs(embeddings).max(initial=0)) / INT8_MAX, 1e-6)
        contributions = np.abs(np.vstack([vectors, layers.padding]) @ layers.stack_projections())
        contribution_scales = (
            contributions.reshape(-1, HIDDEN_SIZE).max(0).clip(1e-3) / _MAX_TYPICAL_CONTRIBUTION
        )
        layers, tags = Layers(*map(np.array, layers)), TagWeights(*map(np.array, tags))
        quantized = np.rint(embeddings / embedding_scale).astype(np.int8)
        template_count = FEATURES if dictionary else DICTIONARY_EDIT
        return cls(
            template_count,
            feature_hashes,
            quantized,
            embedding_scale,
            layers,
            tags,
            contribution_scales,
            dictionary=dictionary,
        )

    @classmethod
    def from_state(
        cls, state: ModelState, tag_count: int, dictionary: Dictionary | None
    ) -> Weights:
        settings = state.parse_settings(_Settings)
        template_count = settings.template_count
        require(
            settings.shape == _LAYER_SIZES, f"'shape' is {settings.shape}; expected {_LAYER_SIZES}"
        )
        require(
            settings.rank <= tag_count + 16 * RANK_STEP,
            f"'rank' is {settings.rank}, which is too large for {tag_count} tags",
        )
        require(
            template_count in (STEM, DICTIONARY_EDIT, FEATURES),
            f"'templates' is {template_count}; expected {STEM}, {DICTIONARY_EDIT} or {FEATURES}",
        )
        require(template_count < FEATURES or dictionary, "its dictionary is missing")
        feature_hashes = state.get_array("keys", np.int64, None)
        return cls(
            template_count,
            feature_hashes,
            state.get_array("embeddings", np.int8, len(feature_hashes), EMBEDDING_SIZE),
            settings.embedding_scale,
            Layers.from_state(state),
            TagWeights.from_state(state, tag_count, settings.rank),
            state.get_array("steps", np.float32, HIDDEN_SIZE, within=(1e-6, 1e6)),
            settings.inverse_temperature,
            dictionary if template_count == FEATURES else None,
        )

    def to_state(self) -> ModelState:
        rank = self.tags.outgoing.shape[1]
        return ModelState.from_settings(
            _Settings(
                _LAYER_SIZES,
                self.template_count,
                rank,
                self.embedding_scale,
                self.inverse_temperature,
            ),
            keys=self.feature_hashes,
            embeddings=self.embeddings,
            steps=self.contribution_scales,
            **self.layers.to_arrays(),
            **self.tags.to_arrays(),
        )

    def build_transitions(self) -> LowRank:
        return LowRank(
            self.tags.outgoing, self.tags.incoming * np.float32(self.inverse_temperature)
        )
