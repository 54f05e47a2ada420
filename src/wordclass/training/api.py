"""`wordclass.train`, and the choice of a trainer."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from wordclass.api.tagger import Tagger
from wordclass.definitions.model_kinds import Kind, Recipe
from wordclass.definitions.progress import ProgressCallback, ignore_progress
from wordclass.morphology.dictionary import Dictionary
from wordclass.system.paths import PathLike, to_path_list
from wordclass.tokenization.tokenizer import Tokenizer
from wordclass.training.baum_welch import refine_on_untagged_text
from wordclass.training.config import (
    CountingConfig,
    DistillationConfig,
    NetworkConfig,
    TrainingConfig,
)
from wordclass.training.counting import train_counting_model
from wordclass.training.data import prepare_training_data
from wordclass.training.distillation.trainer import DevScores, check_requirements, distill_network
from wordclass.training.network.trainer import train_network


class TrainingResult(NamedTuple):
    tagger: Tagger
    dev_scores: DevScores  # empty unless there is a teacher and a dev set


def train(
    corpus: Iterable[Any],
    kind: Kind = TrainingConfig.kind,
    recipe: Recipe | None = None,
    *,
    column: str | Iterable[str] | None = None,
    seed: int = TrainingConfig.seed,
    dev: Iterable[Any] | None = None,
    init: Tagger | PathLike | None = None,
    epochs: int | None = None,
    teacher: PathLike | None = None,
    untagged: PathLike | Iterable[PathLike] = (),
    progress: ProgressCallback | None = None,
    penalty: float = CountingConfig.penalty,
    floor: float = CountingConfig.floor,
    burn_in: int = CountingConfig.burn_in,
    samples: int = CountingConfig.samples,
    iterations: int = CountingConfig.iterations,
    tokeniser: Tokenizer | None = None,
    language: str | None = None,
    licence: str | None = None,
    credits: str | None = None,
    dictionary: Dictionary | PathLike | bool | None = None,
) -> Tagger:
    """Train a model, and return its `Tagger`.

    Args:
        corpus: A corpus, a list of corpora, or any iterable of lists of (word, tag).
        kind: "network", or a counting model: "bayes", "hmm", "gibbs" or "trigram".
        recipe: How a counting model estimates its scores. By default, "smoothed".
        column: The column or columns to learn.
        seed: The random seed.
        dev: A development corpus, for selecting the network's best epoch and for calibration.
        init: A network to fine-tune, or its path.
        epochs: The network's number of epochs. The default depends on the corpus size.
        teacher: The name or directory of a Hugging Face encoder to distill into the network.
        untagged: Text files, which the teacher labels, or on which an "hmm" runs Baum-Welch.
        progress: Called as `progress(fraction, description)` after each training step.
        penalty, floor: The parameters of the recipes of those names.
        burn_in, samples: The numbers of discarded and of counted sweeps for "gibbs".
        iterations: The number of Baum-Welch iterations.
        tokeniser: A tokenizer to use, instead of one trained on the corpus.
        language, licence, credits: Metadata that is saved with the model.
        dictionary: A file of forms, lemmas and optionally UPOS, or False for none. The default is
            the dictionary of `init`, or else that of `language`.

    Raises:
        WordclassError: The corpus has no tags, or an argument is invalid or does not suit `kind`.
        TrainingInterrupted: Ctrl-C stopped a network's training. Its `tagger` is the best so far.
    """
    config = TrainingConfig(
        kind=kind,
        column=column,
        seed=seed,
        counting=CountingConfig(
            recipe=recipe,
            penalty=penalty,
            floor=floor,
            burn_in=burn_in,
            samples=samples,
            iterations=iterations,
        ),
        network=NetworkConfig(
            dev=dev, init=init, epochs=epochs, distillation=DistillationConfig.from_teacher(teacher)
        ),
        untagged=to_path_list(untagged),
        tokenizer=tokeniser,
        dictionary=dictionary,
        language=language,
        licence=licence,
        credits=credits,
    )
    return run_training(corpus, config, progress or ignore_progress).tagger


def run_training(
    corpus: Iterable[Any], config: TrainingConfig, progress: ProgressCallback
) -> TrainingResult:
    check_requirements(config)
    data = prepare_training_data(corpus, config)
    dev_scores: DevScores = {}
    if config.kind != "network":
        pipeline = train_counting_model(data, config)
    elif config.network.distillation:
        pipeline, dev_scores = distill_network(data, config, config.network.distillation, progress)
    else:
        pipeline = train_network(data, config, progress)
    tagger = Tagger(pipeline.with_words(list(config.abbreviations), list(config.protected)))
    if config.kind == "hmm" and config.untagged:
        tagger = refine_on_untagged_text(tagger, config)
    return TrainingResult(tagger, dev_scores)
