"""Discrete AdaBoost with the exact search against scikit-learn's SAMME.

Its trees split by Gini impurity and ours by weighted error, so the two agree only up to the first
round in which those pick different stumps. With a least-error stump it always agrees.
"""

import csv
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier

ROUNDS = 30


class LeastErrorStump(ClassifierMixin, BaseEstimator):
    def fit(self, values, labels, sample_weight):
        self.classes_ = np.array([0, 1])
        pull = sample_weight * (2 * labels - 1)
        best = -1
        for feature, column in enumerate(values.T):
            distinct = np.unique(column)
            for threshold in (distinct[1:] + distinct[:-1]) / 2:
                left, right = pull[column < threshold].sum(), pull[column >= threshold].sum()
                if abs(left) + abs(right) > best:
                    best = abs(left) + abs(right)
                    self.rule_ = feature, threshold, int(left > 0), int(right > 0)
        return self

    def predict(self, values):
        feature, threshold, left, right = self.rule_
        return np.where(values[:, feature] < threshold, left, right)


def our_scores(program, values, labels, weights, rounds):
    with tempfile.TemporaryDirectory() as name:
        table, model = Path(name, "table.csv"), Path(name, "model.json")
        np.savetxt(table, np.column_stack([values, weights, labels]), delimiter=",", fmt="%.9g")
        options = ["--boost=discrete", "--learner=stump", "--exact", "--weight=-2"]
        fit = [program, "fit", table, "-o", model, f"--rounds={rounds}", *options]
        subprocess.run(fit, check=True, capture_output=True)
        text = subprocess.check_output(
            [program, "predict", model, table, "--format=csv"], text=True
        )
    return np.array([float(row["score"]) for row in csv.DictReader(io.StringIO(text))])


def peer_scores(peer, values, rounds):
    """Its coefficients are twice ours."""
    members = zip(peer.estimators_[:rounds], peer.estimator_weights_, strict=False)
    return sum(weight / 2 * (2 * stump.predict(values) - 1) for stump, weight in members)


def main(program):
    gini_rounds = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        labels = rng.integers(0, 2, 150)
        values = np.round(rng.standard_normal((150, 3)) + 1.5 * labels[:, None], 2)
        weights = rng.uniform(0.5, 1.5, 150)  # Unequal, so that no two stumps tie.
        alike = AdaBoostClassifier(LeastErrorStump(), n_estimators=ROUNDS)
        alike.fit(values, labels, weights)
        ours = our_scores(program, values, labels, weights, ROUNDS)
        np.testing.assert_allclose(ours, peer_scores(alike, values, ROUNDS), atol=1e-4)
        coefficients = alike.estimator_weights_.sum() / 2
        scaled = alike.decision_function(values)
        np.testing.assert_allclose(2 * ours / coefficients, scaled, atol=1e-4)

        gini = AdaBoostClassifier(n_estimators=ROUNDS).fit(values, labels, weights)
        pairs = zip(gini.estimators_, alike.estimators_, strict=True)
        same = [np.array_equal(a.predict(values), b.predict(values)) for a, b in pairs]
        if rounds := [*same, False].index(False):
            ours = our_scores(program, values, labels, weights, rounds)
            np.testing.assert_allclose(ours, peer_scores(gini, values, rounds), atol=1e-4)
            gini_rounds += rounds
    assert gini_rounds > 0
    print(f"SAMME agrees, also over the {gini_rounds} rounds in which Gini picks the same stumps")


if __name__ == "__main__":
    main(sys.argv[1])
