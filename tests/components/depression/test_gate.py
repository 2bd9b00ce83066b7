"""The gate that chooses which clauses the encoder reads."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcm_spacy.components.depression.gate import THRESHOLD, WINDOW, Gate, packed
from tcm_spacy.components.depression.training.fit_gate import fit_gate
from tcm_spacy.text.alphabet import ngram_ids

WEIGHTS = np.random.default_rng(0).integers(-20, 20, 97)


def passes(clause):
    """The definition, for one clause alone."""
    text = clause + "\n"
    chars, pairs = (WEIGHTS[ngram_ids(text, n, len(WEIGHTS))] for n in (1, 2))
    own = [*(chars + pairs)[:-1], 2 * chars[-1]]
    windows = (own[max(end - WINDOW, 0) : end] for end in range(1, len(own) + 1))
    return any(sum(window) >= THRESHOLD for window in windows)


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.text("失眠头痛想死a1𠀀", min_size=1, max_size=12), max_size=6))
def test_a_batch_gives_what_each_clause_gives_alone(clauses):
    assert Gate(packed(WEIGHTS))(clauses) == list(filter(passes, clauses))


def test_a_trigger_lets_a_clause_through():
    closed = packed(np.full(8, -1.0))
    assert Gate(closed, ["瓶盖"])(["收集瓶盖", "咳嗽"]) == ["收集瓶盖"]


def test_a_fitted_gate_finds_a_symptom_inside_a_long_clause():
    fillers = ["咳嗽", "发热", "头痛", "三天", "服药", "以后"]
    costs = {a + b: 0.0 for a in fillers for b in fillers} | {a + "失眠": 10.0 for a in fillers}
    long = "咳嗽发热" * 9 + "失眠" + "服药以后" * 9
    assert Gate(packed(fit_gate(costs, epochs=60)))([long, "咳嗽发热" * 20]) == [long]


@pytest.mark.parametrize(
    "clause",
    ["高血压吃什么药比较好", "宝宝发烧怎么办", "黄芩10g", "舌红苔黄腻", "于我院行胃癌根治术"],
)
def test_the_shipped_gate_skips_ordinary_medical_text(nlp, clause):
    assert Gate(nlp.get_pipe("tcm_depression").cfg["gate"])([clause]) == []
