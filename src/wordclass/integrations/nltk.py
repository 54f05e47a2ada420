"""A wordclass tagger behind NLTK's `TaggerI`."""

from collections.abc import Iterable, Sequence
from typing import Any

from nltk.tag.sequential import SequentialBackoffTagger

from wordclass.api.tagger import Tagger, get_english_tagger, get_pipeline
from wordclass.definitions.schema import XPOS
from wordclass.integrations.nltk_compat.tagging import pos_tag_sents, to_token_list


class NLTKTagger(SequentialBackoffTagger):
    """An NLTK tagger that predicts `column` with `tagger`.

    By default, it uses the English model, and gives the Penn tags of `wordclass.pos_tag`.
    """

    def __init__(self, tagger: Tagger | None = None, column: str | None = None) -> None:
        super().__init__()
        self._tagger, self._column = tagger, column
        self._cached_sentence: tuple[Any, ...] = None, None, None, None
        get_pipeline(tagger or get_english_tagger()).label_mapper.resolve_column(column)

    def tag(self, tokens: Iterable[str]) -> list[tuple[str, str]]:
        return self.tag_sents([tokens])[0]

    def tag_sents(self, sentences: Iterable[Iterable[str]]) -> list[list[tuple[str, str]]]:
        if self._tagger is None and self._column in (None, XPOS):
            return pos_tag_sents(sentences)
        rows = list(map(to_token_list, sentences))
        tags = (self._tagger or get_english_tagger()).predict(rows, self._column)
        return [list(zip(*pair, strict=True)) for pair in zip(rows, tags, strict=True)]

    def choose_tag(self, tokens: Sequence[str], index: int, history: list[str]) -> str:
        """Return the tag of `tokens[index]`. NLTK calls this for each word of a `backoff` tagger.

        The sentence's tags are cached. NLTK passes the same `history` object throughout a sentence.
        """
        last_tokens, last_history, words, pairs = self._cached_sentence
        if tokens is not last_tokens or history is not last_history:
            if (current_words := to_token_list(tokens)) != words:
                words, pairs = current_words.copy(), self.tag(current_words)
            self._cached_sentence = tokens, history, words, pairs
        return pairs[index][1]
