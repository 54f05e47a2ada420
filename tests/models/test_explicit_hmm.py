import itertools
import math

import numpy as np
import pytest

import wordclass

TRANSITIONS = {"#": {"N": 0.5, "V": 0.25}, "N": {"N": 0.1, "V": 0.6}, "V": {"N": 0.4}}
EMISSIONS = {"N": {"fish": 0.02, "New York": 0.01}, "V": {"fish": 0.01, "swim": 0.03}}


def compute_joint_probability(words, tags, previous_tag="#"):
    steps = zip(words, tags, (previous_tag, *tags), strict=False)
    return math.prod(TRANSITIONS[a].get(b, 0) * EMISSIONS[b].get(word, 0) for word, b, a in steps)


def list_paths(length):
    return list(itertools.product("NV", repeat=length))


@pytest.fixture(scope="module")
def hmm():
    return wordclass.from_tables(TRANSITIONS, EMISSIONS)


@pytest.mark.parametrize("words", list(itertools.product(["fish", "swim", "zorb"], repeat=3)))
def test_lattice_tables_match_enumeration(hmm, words):
    lattice = hmm.lattice(words)
    assert math.exp(lattice.log_likelihood()) == pytest.approx(
        sum(compute_joint_probability(words, path) for path in list_paths(3)), rel=1e-9, abs=0
    )
    for index, tag in itertools.product(range(3), "NV"):
        prefix_probabilities = {
            path: compute_joint_probability(words, (*path, tag)) for path in list_paths(index)
        }
        suffix_probability = sum(
            compute_joint_probability(words[index + 1 :], path, tag)
            for path in list_paths(2 - index)
        )
        actual = [
            table(log=False)[index][tag]
            for table in (lattice.viterbi, lattice.forward, lattice.backward)
        ]
        assert actual == pytest.approx(
            [
                max(prefix_probabilities.values()),
                sum(prefix_probabilities.values()),
                suffix_probability,
            ],
            rel=1e-9,
            abs=0,
        )
        best = max(prefix_probabilities, key=prefix_probabilities.get)
        assert lattice.backpointers()[index][tag] == (
            best[-1] if best and prefix_probabilities[best] else None
        )


@pytest.fixture
def loaded(hmm, tmp_path):
    hmm.save(tmp_path / "model")
    return wordclass.load(tmp_path / "model")


def test_save_preserves_tables(loaded):
    assert (loaded.emissions, dict(loaded.transitions)) == (EMISSIONS, TRANSITIONS)


def test_explicit_hmm_tags_raw_text(loaded):
    assert [(token.text, token.tag) for token in loaded("New York zorbs.")][:2] == [
        ("New York", "N"),
        ("zorbs", "V"),
    ]


def test_frequencies_approximate_marginals(loaded):
    lattice = loaded.lattice(["fish", "fish"])
    assert lattice.frequencies()[0] == pytest.approx(lattice.marginals()[0], rel=1e-9, abs=0.05)


def test_fixed_overrides_zero_emission(loaded):
    assert loaded.tag(["swim", "fish"], fixed={0: "N"}) == [("swim", "N"), ("fish", "V")]


def test_lattice_accepts_empty_sentence(loaded):
    assert loaded.lattice([]).forward() == [] and loaded.lattice([]).log_likelihood() == 0


def test_from_tables_accepts_tables_of_trained_model():
    trained = wordclass.train([[("a", "X"), ("#", "#")], [("a", "#")]], "hmm", "penalty")
    rebuilt = wordclass.from_tables(trained.transitions, trained.emissions)
    assert rebuilt.lattice(["a", "#"]).log_likelihood() == pytest.approx(math.log(0.25))


@pytest.mark.parametrize(
    ("transition_table", "emission_table", "message"),
    [
        (TRANSITIONS | {"V": {"N": -0.1}}, EMISSIONS, r"transitions\['V'\]\['N'\] is -0.1"),
        (TRANSITIONS, EMISSIONS | {"V": {"a": math.nan}}, "is nan"),
        (TRANSITIONS, EMISSIONS | {"V": {"a": "0.1"}}, "not a number"),
        (TRANSITIONS, EMISSIONS | {"V": {"a": 0.6, "b": 0.5}}, r"emissions\['V'\] sums to 1.1"),
        (TRANSITIONS | {"V": {"Q": 0.1}}, EMISSIONS, "unknown state 'Q'"),
        (TRANSITIONS | {"Q": {"N": 0.1}}, EMISSIONS, "unknown state 'Q'"),
        ({"N": {"N": 1}}, EMISSIONS, "no row for the start"),
        ([[1]], EMISSIONS, "dict of dicts"),
        ({"#": {"N": 1}}, {"N": {}}, "no state emits"),
    ],
)
def test_from_tables_raises_error_when_tables_are_invalid(
    transition_table, emission_table, message
):
    with pytest.raises(wordclass.WordclassError, match=message):
        wordclass.from_tables(transition_table, emission_table)


def test_forward_and_backward_agree_with_log_likelihood(tagger):
    lattice = tagger.lattice(["Time", "flies", "like", "zorbs"])
    totals = [
        np.logaddexp.reduce([alpha[state] + beta[state] for state in alpha])
        for alpha, beta in zip(lattice.forward(), lattice.backward(), strict=True)
    ]
    assert totals == pytest.approx([totals[0]] * 4)
    if tagger.kind == "network":
        with pytest.raises(wordclass.WordclassError, match="no P"):
            lattice.log_likelihood()
    else:
        assert lattice.log_likelihood() == pytest.approx(totals[0])
