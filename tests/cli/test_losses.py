from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split


@pytest.mark.parametrize("seed", range(3))
def test_the_logistic_fit_classifies_breast_cancer(greedy, seed):
    training, test = train_test_split(np.column_stack(load_breast_cancer(return_X_y=True)), random_state=seed)
    np.save("training.npy", training)
    np.save("test.npy", test)
    report = greedy.json("fit", "training.npy", "--test", "test.npy", "--loss", "logistic", "-o", "model")
    probabilities = greedy.predict("model", "test.npy", "--probabilities")
    assert report["test_log_loss"] == pytest.approx(log_loss(test[:, -1], probabilities))
    assert report["test_log_loss"] < 0.12
    assert report["test_accuracy"] == pytest.approx(np.mean((probabilities > 0.5) == test[:, -1]))
    np.testing.assert_allclose(1 / (1 + np.exp(-greedy.predict("model", "test.npy"))), probabilities)


def test_a_classifier_keeps_its_labels_and_names_what_it_writes(greedy):
    Path("votes.csv").write_text("x,vote\n" + "".join(f"{x},{3 if x < 20 else 7}\n" for x in range(40)))
    greedy.json("fit", "votes.csv", "--loss", "logistic", "-o", "model")
    assert greedy.json("info", "model")["labels"] == [3, 7]
    assert greedy.run("predict", "model", "votes.csv").stdout.startswith("log_odds_of_vote\n-")
    Path("other.csv").write_text("x,vote\n1,5\n")
    assert "neither 3 nor 7" in greedy.error("fit", "votes.csv", "--loss", "logistic", "--test", "other.csv")
    greedy.json("fit", "votes.csv", "-o", "model")
    assert "needs a model" in greedy.error("predict", "model", "votes.csv", "--probabilities", code=2)


def test_the_huber_fit_ignores_wild_targets(greedy, table):
    wild = table.copy()
    wild[:10, -1] += 10
    np.save("wild.npy", wild)
    squared, huber = (
        greedy.json("fit", "wild.npy", "--test", "data.npy", "--loss", loss) for loss in ("squared", "huber")
    )
    assert huber["test_rmse"] < squared["test_rmse"] / 4
    assert huber["train_max_error"] == pytest.approx(10, abs=0.5)
