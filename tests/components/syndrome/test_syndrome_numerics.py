import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from torch.nn.utils.rnn import pad_sequence

from tcm_spacy.components.syndrome.embedding import embed_findings
from tcm_spacy.components.syndrome.findings import visit_findings
from tcm_spacy.components.syndrome.forest import Forests
from tcm_spacy.components.syndrome.linear import KEY_LIMIT, Features, LinearPath, features_of
from tcm_spacy.components.syndrome.model import SAML, focal_loss
from tcm_spacy.components.syndrome.plain_network import plain_outputs
from tcm_spacy.components.syndrome.training.linear import fit_linear_path
from tcm_spacy.components.syndrome.units import finding_units
from tcm_spacy.text.alphabet import ALPHABET_SIZE
from tcm_spacy.text.analysis import Analysis


def test_focal_loss_is_the_formula_and_skips_unknown_labels():
    logits = torch.tensor([[2.0, -1.0, 0.5]], requires_grad=True)
    loss = focal_loss(logits, torch.tensor([[1.0, 0.0, torch.nan]]), gamma=2, alpha=0.25)
    p, q = 1 / (1 + np.exp([-2.0, 1.0]))
    expected = -0.25 * (1 - p) ** 2 * np.log(p) - 0.75 * q**2 * np.log(1 - q)
    assert loss.item() == pytest.approx(expected, rel=1e-4)
    loss.backward()
    assert logits.grad[0, 2] == 0


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("sparse", [True, False])
def test_padding_changes_nothing(sparse, tied):
    torch.manual_seed(0)
    sizes = {"rows": 1, "width": 6, "hidden": 4, "n_labels": 3}
    network = SAML(**sizes, sparse=sparse, tied=tied, dropout=0.5, row_dropout=0.5).eval()
    vectors = torch.randn(2, 7, 6)

    def run(vectors, lengths):
        states = network.states(vectors, lengths)
        pooled, weights = network.attend(states, lengths)
        return network.logits(pooled, states.sum(1), lengths), weights

    logits, weights = run(vectors, torch.tensor([4, 7]))
    alone, _ = run(vectors[:1, :4], torch.tensor([4]))
    assert torch.allclose(logits[0], alone[0], atol=1e-5)
    assert not weights[0, :, 4:].any()


@pytest.mark.parametrize("leaves", [None, 12])
def test_saved_arrays_predict_as_scikit_learn_does(leaves):
    chance = np.random.default_rng(0)
    features = (chance.random((300, 9)) * (chance.random((300, 9)) < 0.5)).astype(np.float32)
    columns = [[1, 4, 5, 8], [0, 2, 3], [6, 7]]
    targets = [features[:, 4] + chance.random(300) > 0.8, features[:, 2] > 0.3, np.ones(300)]
    fitted = [
        RandomForestClassifier(7, max_leaf_nodes=leaves, random_state=0).fit(
            features[:200, own], y[:200]
        )
        for own, y in zip(columns, targets, strict=True)
    ]
    forests = Forests.from_bytes(Forests.from_sklearn(fitted, columns).to_bytes())
    expected = [
        f.predict_proba(features[:, own])[:, -1] for f, own in zip(fitted, columns, strict=True)
    ]
    np.testing.assert_allclose(forests.probabilities(features), np.transpose(expected), atol=1e-6)


def copying_forests(sources, negate=()):
    """Forest i copies column sources[i], or gives its opposite."""
    inputs = np.array([[0], [1]] * 5)
    fitted = [
        RandomForestClassifier(1, bootstrap=False).fit(inputs, inputs[:, 0] ^ (at in negate))
        for at in range(len(sources))
    ]
    return Forests.from_sklearn(fitted, [[source] for source in sources])


def test_labels_start_at_zero_and_are_fed_back_to_a_fixed_point():
    chain = copying_forests([3, 0, 1])
    features = np.array([[0, 0, 0, 1], [1, 1, 1, 0]], np.float32)
    assert chain.settle(features, 0.5).tolist() == [[1, 1, 1], [0, 0, 0]]


def test_feedback_that_never_settles_stops():
    seesaw = copying_forests([1, 0], negate=[0])
    assert seesaw.settle(np.zeros((1, 2), np.float32), 0.5).shape == (1, 2)


def test_the_linear_path_is_tf_idf_with_logistic_regression():
    chance = np.random.default_rng(0)
    keys = chance.integers(0, 12, (200, 6))  # records of two units, with three features each
    truth = (keys == 3).any(axis=1) ^ (chance.random(200) < 0.2)
    features = Features(keys.ravel(), np.full(400, 3), np.full(200, 2), np.ones(400, int))
    path = fit_linear_path(features, truth[:, None].astype(float), np.ones(200))
    path = LinearPath.from_bytes(path.to_bytes())
    ours = path.votes(features).reshape(200, 2).sum(axis=1) + path.bias
    inputs = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(keys.tolist())
    reference = LogisticRegression(C=10, tol=1e-8).fit(inputs, truth).decision_function(inputs)
    rows, values = path.values(features)
    dense = np.zeros(inputs.shape)
    np.add.at(dense, (features.records(), rows), values)
    assert dense == pytest.approx(inputs.toarray(), abs=1e-4)
    # The fit takes a fixed number of steps, so it only comes near the optimum.
    assert np.corrcoef(ours, reference)[0, 1] > 0.95


@pytest.mark.parametrize("lengths", [[1], [3, 70, 9]])
@pytest.mark.parametrize("sparse", [True, False])
def test_numpy_predicts_as_the_torch_modules_do(sparse, lengths):
    torch.manual_seed(0)
    sizes = {"rows": ALPHABET_SIZE + 50, "width": 6, "hidden": 0, "n_labels": 5}
    network = SAML(**sizes, sparse=sparse, tied=True, dropout=0.5, row_dropout=0.5).eval()
    torch.nn.init.normal_(network.embed.weight, std=3)
    network.start_from([0.1, 0.2, 0.3, 0.4, 0.5])
    chance = np.random.default_rng(0)
    counts = chance.integers(1, 6, sum(lengths))
    features = Features(
        chance.integers(0, KEY_LIMIT, counts.sum()), counts, np.array(lengths), np.ones_like(counts)
    )
    with torch.no_grad():
        vectors = pad_sequence(embed_findings(network, features).split(lengths), batch_first=True)
        states = network.states(vectors, torch.tensor(lengths))
        pooled, weights = network.attend(states, torch.tensor(lengths))
        logits = network.logits(pooled, states.sum(1), torch.tensor(lengths))
    for ours, expected in zip(plain_outputs(network, features), (logits, weights), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_a_records_features_do_not_depend_on_its_neighbours():
    texts = ["咳嗽，无发热，痰多黄稠，脉弦细。", "无恶寒，头痛，舌红。", "盗汗。"]
    records = [finding_units(visit_findings(Analysis(text))[0].findings) for text in texts]
    alone = [features_of([units]) for units in records]
    for joined, parts in zip(features_of(records), zip(*alone, strict=True), strict=True):
        assert joined.tolist() == np.concatenate(parts).tolist()
