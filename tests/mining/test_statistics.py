"""The figures of a study, against references that are worked out in another way."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from efficient_apriori import apriori
from scipy import stats
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats.contingency import odds_ratio

from tcm_spacy import mine
from tcm_spacy.mining.frequencies import PROPERTIES, properties_of
from tcm_spacy.text.lexicon import builtin_lexicon

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FORMULAS = {
    "脾气虚": ["党参", "白术", "茯苓", "山药"],
    "肾阳虚": ["附子", "干姜", "肉桂"],
    "风热犯肺": ["金银花", "连翘", "薄荷", "桔梗"],
}
OTHERS = ["甘草", "陈皮", "当归", "川芎", "黄芪", "柴胡"]


@pytest.fixture(scope="module")
def cases():
    """Each has most herbs of its syndrome's formula and some others. Doctor 乙 likes 黄芪."""
    draw, cases = random.Random(0), []
    for _ in range(150):
        syndrome, doctor = draw.choice(list(FORMULAS)), draw.choice("甲乙")
        herbs = [herb for herb in FORMULAS[syndrome] if draw.random() < 0.9]
        herbs += [h for h in OTHERS if draw.random() < (0.8 if doctor + h == "乙黄芪" else 0.25)]
        herbs += ["天麻"] * (draw.random() < 0.06)
        cases.append((syndrome, doctor, {herb: draw.choice([6, 9, 10, 15]) for herb in herbs}))
    return cases


@pytest.fixture(scope="module")
def tables(cases):
    rows = [(s, d, "、".join(f"{h}{g}g" for h, g in herbs.items())) for s, d, herbs in cases]
    return mine(pd.DataFrame(rows, columns=["证型", "医生", "处方"]), by="医生", min_support=0.08)


def test_frequencies_and_doses(cases, tables):
    doses = pd.DataFrame([herbs for *_, herbs in cases])
    frequencies = tables["herb_frequencies"].set_index("herb")
    assert frequencies.prescriptions.to_dict() == doses.count().to_dict()
    assert frequencies.share.to_dict() == pytest.approx((doses.count() / 150).to_dict())
    assert set(frequencies.out_of) == {150} and set(frequencies.visits) == {"all"}
    columns = ["doses", "mean", "sd", "min", "q1", "median", "q3", "max"]
    ours = tables["herb_doses"].set_index("herb").loc[doses.columns, columns]
    np.testing.assert_allclose(ours.to_numpy(float), doses.describe().T)


def test_sets_and_rules_are_those_of_the_whole_library(cases, tables):
    sets, rules = apriori([tuple(herbs) for *_, herbs in cases], 0.08, 0.6, max_length=4)
    expected = {frozenset(s): n for size in sets if size > 1 for s, n in sets[size].items()}
    ours = tables["herb_sets"].itertuples()
    assert {frozenset(row.herbs.split("、")): row.prescriptions for row in ours} == expected
    expected = {(frozenset(r.lhs), *r.rhs): r for r in rules if len(r.rhs) == 1}
    assert len(tables["herb_rules"]) == len(expected) > 50
    for row in tables["herb_rules"].itertuples():
        rule = expected[frozenset(row.antecedent.split("、")), row.consequent]
        assert (row.support, row.confidence, row.lift) == (rule.support, rule.confidence, rule.lift)


def test_a_rule_by_hand():
    lists = ["附子 干姜"] * 3 + ["附子 肉桂"] + ["干姜 甘草"] * 2 + ["党参 白术"] * 4
    rules = mine(pd.DataFrame({"herbs": lists}), min_support=0.3)["herb_rules"]
    rule = rules.set_index(["antecedent", "consequent"]).loc["附子", "干姜"]
    assert (rule.support, rule.confidence, rule.lift) == pytest.approx((0.3, 0.75, 1.5))


@pytest.mark.parametrize("table, column", [("herbs_by_finding", 0), ("herbs_by_group", 1)])
def test_comparisons_are_those_of_scipy(cases, tables, table, column):
    found = tables[table].query("kind != 'stated_element'")
    for row in found.itertuples():
        cells = Counter((case[column] == row.term, row.herb in case[2]) for case in cases)
        square = np.array([[cells[term, herb] for herb in (1, 0)] for term in (1, 0)])
        assert [row.prescriptions, row.other_prescriptions] == square[:, 0].tolist()
        is_small = stats.contingency.expected_freq(square).min() < 5
        test = stats.fisher_exact if is_small else stats.chi2_contingency
        assert row.p == pytest.approx(test(square).pvalue)
        if square.all():
            ratio = odds_ratio(square, kind="sample")
            expected = (ratio.statistic, *ratio.confidence_interval())
            assert (row.odds_ratio, row.ci_low, row.ci_high) == pytest.approx(expected)
    assert set(found.test) == {"fisher", "chi-squared"}
    # Benjamini and Hochberg's step-up rule, as the rows are in the order of p.
    steps = found.p.to_numpy() * len(found) / np.arange(1, len(found) + 1)
    np.testing.assert_allclose(
        found.p_adjusted, np.minimum.accumulate(steps[::-1])[::-1].clip(0, 1)
    )


def test_what_was_planted_is_found(tables):
    def favoured(table, kind):
        rows = tables[table].query("p_adjusted < 0.001 and odds_ratio > 1 and kind == @kind")
        return set(zip(rows.term, rows.herb, strict=True))

    assert favoured("herbs_by_finding", "syndrome") == {
        (s, h) for s in FORMULAS for h in FORMULAS[s]
    }
    assert ("阳虚", "附子") in favoured("herbs_by_finding", "stated_element")
    assert favoured("herbs_by_group", "group") == {("乙", "黄芪")}
    clusters = tables["herb_clusters"].groupby("cluster").herb.agg(set).tolist()
    assert all(any(set(herbs) <= found for found in clusters) for herbs in FORMULAS.values())
    assert not any({"党参", "附子"} <= found for found in clusters)


def test_clusters_are_those_of_scipy_on_the_whole_matrix(cases):
    matrix = pd.DataFrame([herbs for *_, herbs in cases]).notna()
    labels = fcluster(linkage(matrix.T.astype(float), "average", "correlation"), 5, "maxclust")
    expected = {frozenset(matrix.columns[labels == label]) for label in labels}
    found = mine(pd.DataFrame({"herbs": ["、".join(herbs) for *_, herbs in cases]}), clusters=5)
    assert set(found["herb_clusters"].groupby("cluster").herb.agg(frozenset)) == expected


def test_pairs_and_their_core(cases, tables):
    counts = Counter(frozenset(pair) for *_, herbs in cases for pair in combinations(herbs, 2))
    pairs = tables["herb_pairs"]
    ours = {frozenset([row.herb, row.other]): row.prescriptions for row in pairs.itertuples()}
    assert ours == {pair: count for pair, count in counts.items() if count > 1}
    drawn = {frozenset([row.herb, row.other]) for row in pairs[pairs.drawn].itertuples()}

    def weight(herbs):
        links = list(map(frozenset, combinations(herbs, 2)))
        return sum(counts[link] for link in links) * drawn.issuperset(links)

    herbs = sorted(set().union(*drawn))
    heaviest = max(weight(some) for size in range(2, 8) for some in combinations(herbs, size))
    assert weight(tables["core_prescription"].herb) == heaviest


def test_profiles_count_each_use_of_a_herb():
    lists = ["附子 甘草"] * 3 + ["黄连 甘草", "柴胡 无名之草10g"]
    tables = mine(pd.DataFrame({"herbs": lists}), herbs_column="herbs")
    uses = tables["herb_properties"].set_index("value").uses
    assert uses[["热", "平", "寒", "温"]].tolist() == [3, 4, 2, 0]
    assert uses[["甘", "辛", "苦", "脾", "肝"]].tolist() == [7, 4, 2, 8, 2]
    assert tables["summary"].set_index("name").value["uses_without_properties"] == 1


def test_the_table_of_properties_fits_the_lexicon():
    herbs = {term.normal for term in builtin_lexicon().terms.values() if term.label == "HERB"}
    known = [properties for herb in herbs if (properties := properties_of(herb))]
    assert len(known) > 900
    for properties in known:
        assert {name for name, _ in properties} == set(PROPERTIES)
        assert all(value in PROPERTIES[name] for name, value in properties)


def test_one_patients_many_visits_do_not_make_a_finding_significant():
    rows = [
        (n, "咳嗽" if n < 5 else "头痛", "桔梗 甘草" if n % 2 else "川芎 甘草") for n in range(12)
    ]
    rows += [(1, "咳嗽", "桔梗 甘草")] * 60
    tables = mine(pd.DataFrame(rows, columns=["id", "症状", "处方"]))
    assert tables["herb_frequencies"].set_index("herb").loc[
        "桔梗", ["prescriptions", "cases"]
    ].tolist() == [66, 6]
    assert tables["herbs_by_finding"].p.min() > 0.5


def test_changes_follow_symptoms_that_appear_or_are_said_to_go():
    rows = []
    for n in range(24):
        rows.append((n, "头痛", "", "川芎 白芷 甘草"))
        later = [
            ("咳嗽", "", "川芎 白芷 甘草 桔梗"),
            ("", "头痛", "川芎 甘草"),
            ("", "", "川芎 白芷 甘草"),
        ]
        rows.append((n, *later[n % 3]))
    changes = mine(pd.DataFrame(rows, columns=["id", "symptom", "absent", "herbs"]))["herb_changes"]
    found = changes.query("odds_ratio > 1").iloc[:, :8].drop(columns="share")
    assert found.to_numpy().tolist() == [
        ["appeared_added", "咳嗽", "桔梗", 8, 8, 0, 16],
        ["gone_removed", "头痛", "白芷", 8, 8, 0, 16],
    ]
