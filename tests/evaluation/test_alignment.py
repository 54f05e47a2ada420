import pytest

from wordclass.evaluation.alignment import align_words, locate_words


def parse_words(text):
    """Parse space-separated tokens, in which "du=de+le" is a multiword token."""
    tokens = [item.partition("=")[0] for item in text.split()]
    forms = [item.rpartition("=")[2].split("+") for item in text.split()]
    return locate_words(tokens, list(map(len, forms)), [form for group in forms for form in group])


def test_locate_words_excludes_whitespace_from_offsets():
    words = locate_words(["New York", "Du"], [1, 2], ["New York", "De", "le"])
    assert words == [(0, 7, "new york", False), (7, 9, "de", True), (7, 9, "le", True)]


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ("a b c", "a b c", [(0, 0), (1, 1), (2, 2)]),
        ("a bc d", "a b c d", [(0, 0), (2, 3)]),
        ("ab a", "a ba", []),
        ("", "a", []),
        ("du=de+le lac", "du=De+LE lac", [(0, 0), (1, 1), (2, 2)]),
        ("du=de+le lac", "du lac", [(2, 1)]),
        ("aux=à+les x", "aux=à+le x", [(0, 0), (2, 2)]),
        ("x ab=a+b", "x a b", [(0, 0), (1, 1), (2, 2)]),
        ("ab=a+b cd=c+d", "a bc=b+c d", [(0, 0), (1, 1), (2, 2), (3, 3)]),
    ],
)
def test_align_words_returns_matching_indices(gold, predicted, expected):
    gold_words, predicted_words = parse_words(gold), parse_words(predicted)
    assert list(align_words(gold_words, predicted_words)) == expected
    assert list(align_words(predicted_words, gold_words)) == [pair[::-1] for pair in expected]
