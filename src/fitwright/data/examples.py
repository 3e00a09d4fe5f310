"""Real tables that scikit-learn ships, read as `example:NAME`."""

import polars as pl

from fitwright.errors import DataError, suggestion

EXAMPLE_PREFIX = "example:"
TARGETS = {"breast_cancer": "diagnosis", "wine": "cultivar", "diabetes": "progression"}


def read_example(name: str) -> pl.DataFrame:
    if name not in TARGETS:
        raise DataError(f"There is no example {name!r}. {suggestion(name, TARGETS)}")
    from sklearn import datasets

    if name == "diabetes":
        example = datasets.load_diabetes(scaled=False)
        target = example.target
    else:
        example = getattr(datasets, f"load_{name}")()
        target = example.target_names[example.target]
    features = pl.DataFrame(
        example.data, schema=list(map(str, example.feature_names)), orient="row"
    )
    return features.with_columns(pl.Series(TARGETS[name], target))
