"""Aligns two tokenizations of one text, by the rules of the CoNLL 2018 shared task.

Words match if they cover the same characters. Wherever either side has a multiword token, they
match by the longest common subsequence of their forms instead.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple


class Word(NamedTuple):
    """`start` and `end` are the character offsets of its token, excluding whitespace."""

    start: int
    end: int
    form: str
    is_multiword: bool


def locate_words(tokens: list[str], word_counts: list[int], forms: list[str]) -> list[Word]:
    """Return `forms` with their offsets. Token `i` has `word_counts[i]` words."""
    lengths = [len("".join(token.split())) for token in tokens]
    form_iterator = iter(forms)
    return [
        Word(end - length, end, next(form_iterator).lower(), word_count > 1)
        for length, end, word_count in zip(lengths, accumulate(lengths), word_counts, strict=True)
        for _ in range(word_count)
    ]


def align_words(gold: list[Word], predicted: list[Word]) -> Iterator[tuple[int, int]]:
    """Yield the (gold, predicted) indices of matching words."""
    gold_index = predicted_index = 0
    while gold_index < len(gold) and predicted_index < len(predicted):
        if gold[gold_index].is_multiword or predicted[predicted_index].is_multiword:
            gold_span, predicted_span = _find_multiword_span(
                gold, predicted, gold_index, predicted_index
            )
            matches = _align_common_subsequence(
                [gold[i].form for i in gold_span], [predicted[i].form for i in predicted_span]
            )
            yield from ((gold_span[left], predicted_span[right]) for left, right in matches)
            gold_index, predicted_index = gold_span.stop, predicted_span.stop
        elif gold[gold_index][:2] == predicted[predicted_index][:2]:
            yield gold_index, predicted_index
            gold_index, predicted_index = gold_index + 1, predicted_index + 1
        elif gold[gold_index].start <= predicted[predicted_index].start:
            gold_index += 1
        else:
            predicted_index += 1


def _find_multiword_span(
    gold: list[Word], predicted: list[Word], gold_index: int, predicted_index: int
) -> tuple[range, range]:
    """Return each side's word indices in the shortest span that no multiword token crosses."""
    if gold[gold_index].is_multiword:
        end = gold[gold_index].end
        predicted_index += (
            not predicted[predicted_index].is_multiword
            and predicted[predicted_index].start < gold[gold_index].start
        )
    else:
        end = predicted[predicted_index].end
        gold_index += gold[gold_index].start < predicted[predicted_index].start
    gold_start, predicted_start = gold_index, predicted_index

    def is_inside(words: list[Word], index: int) -> bool:
        return index < len(words) and (
            words[index].start < end if words[index].is_multiword else words[index].end <= end
        )

    while is_inside(gold, gold_index) or is_inside(predicted, predicted_index):
        if gold_index < len(gold) and (
            predicted_index == len(predicted)
            or gold[gold_index].start <= predicted[predicted_index].start
        ):
            word, gold_index = gold[gold_index], gold_index + 1
        else:
            word, predicted_index = predicted[predicted_index], predicted_index + 1
        end = max(end, word.end) if word.is_multiword else end
    return range(gold_start, gold_index), range(predicted_start, predicted_index)


def _align_common_subsequence(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    # `lcs_lengths[i][j]` is for `left[i:]` and `right[j:]`.
    lcs_lengths = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            diagonal = lcs_lengths[i + 1][j + 1] + (left[i] == right[j])
            lcs_lengths[i][j] = max(diagonal, lcs_lengths[i + 1][j], lcs_lengths[i][j + 1])
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif lcs_lengths[i][j] == lcs_lengths[i + 1][j]:
            i += 1
        else:
            j += 1
