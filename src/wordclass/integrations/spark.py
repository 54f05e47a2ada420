"""Adding a column of tags to a Spark DataFrame, through Spark's Arrow interface."""

import functools
import pickle
from typing import Any

import pyarrow as pa
from pyspark.sql.functions import arrow_udf
from pyspark.sql.pandas.types import from_arrow_type

from wordclass.api.tagger import Tagger, get_english_tagger, load
from wordclass.system.paths import PathLike


@functools.lru_cache(4)
def load_cached_tagger(pickled: bytes) -> Tagger:
    """Unpickle once per worker instead of once per task, so that the word cache persists."""
    return pickle.loads(pickled) or get_english_tagger()


def with_tags(
    frame: Any,
    text: str = "text",
    output: str = "tags",
    tagger: Tagger | PathLike | None = None,
    *,
    xpos: bool = False,
    feats: bool = False,
    lemma: bool = False,
    confidence: bool = False,
) -> Any:
    """Return the Spark DataFrame `frame` with a new column of `Tagger.tag_arrow`'s tokens.

    Every worker needs wordclass installed. A model other than the bundled one is sent with the job.

    Args:
        text: The name of the input column.
        output: The name of the new column.
        tagger: A `Tagger`, or a model file or language on the driver. By default, English.
        xpos, feats, lemma, confidence: Whether each token includes the field of that name.
    """
    if not isinstance(tagger, Tagger | None):
        tagger = load(tagger)
    options = {"xpos": xpos, "feats": feats, "lemma": lemma, "confidence": confidence}
    arrow_type = (tagger or get_english_tagger()).tag_arrow([], **options).type
    pickled = pickle.dumps(tagger)  # Spark Connect has no broadcast variables

    def tag_column(column: pa.Array) -> pa.Array:  # Spark reads these annotations
        return load_cached_tagger(pickled).tag_arrow(column, **options).combine_chunks()

    return frame.withColumn(
        output,
        arrow_udf(tag_column, from_arrow_type(arrow_type))(text),
    )
