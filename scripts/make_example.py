"""Make the bundled example: scikit-learn classifiers, cross-validated on its own datasets.

Run `python scripts/make_example.py`.
"""

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from holdsup import example_path

MODELS = {
    "logistic": LogisticRegression(max_iter=2000),
    "svm": SVC(),
    "knn": KNeighborsClassifier(),
    "naive_bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
    "boosting": HistGradientBoostingClassifier(random_state=0),
}
SCORERS = {"accuracy": "accuracy", "f1_macro": "f1_macro", "mcc": "matthews_corrcoef"}


def problems():
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, "measured", getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = datasets.load_diabetes(return_X_y=True)
    yield "diabetes", "measured", (X, y > np.median(y))
    curved = {
        "moons": datasets.make_moons(500, noise=0.3, random_state=0),
        "circles": datasets.make_circles(500, noise=0.2, factor=0.6, random_state=0),
        "shells": datasets.make_gaussian_quantiles(n_samples=600, n_features=4, random_state=0),
        "hastie": datasets.make_hastie_10_2(800, random_state=0),
    }
    for number, make in enumerate((datasets.make_friedman1, datasets.make_friedman3)):
        X, y = make(600, noise=0.1, random_state=number)
        curved[make.__name__.removeprefix("make_")] = X, y > np.median(y)
    for width in (8, 16, 32):
        curved[f"clusters_{width}"] = datasets.make_classification(
            700, width, n_informative=6, n_clusters_per_class=4, random_state=width
        )
    for name, data in curved.items():
        yield name, "curved", data
    for width in (10, 20, 40):
        X, y = datasets.make_regression(400, width, noise=40, random_state=width)
        yield f"plane_{width}", "linear", (X, y > np.median(y))
        blobs = datasets.make_blobs(450, width, cluster_std=2.4 * width**0.5, random_state=width)
        yield f"blobs_{width}", "linear", blobs


def main():
    scores, features = [], []
    for name, origin, (X, y) in problems():
        features.append((name, origin, *X.shape, len(np.unique(y))))
        for method, model in MODELS.items():
            folds = StratifiedKFold(5, shuffle=True, random_state=0)
            found = cross_validate(
                make_pipeline(StandardScaler(), model), X, y, cv=folds, scoring=SCORERS
            )
            columns = {metric: found[f"test_{metric}"] for metric in SCORERS}
            scores.append(
                pd.DataFrame({"method": method, "dataset": name, "fold": range(5), **columns})
            )
    pd.concat(scores).round(5).to_csv(example_path(), index=False)
    columns = ["dataset", "origin", "rows", "columns", "classes"]
    pd.DataFrame(features, columns=columns).to_csv(example_path("features.csv"), index=False)


if __name__ == "__main__":
    main()
