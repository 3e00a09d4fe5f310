"""Made-up tables with a known signal."""

from datetime import date, timedelta

import numpy as np
import polars as pl

import fitwright as fw

QUICK = {"search": {"trials": 2}, "validation": {"folds": 3}}


def customers(rows, seed=0):
    random = np.random.default_rng(seed)
    colour = random.choice(["red", "green", "blue"], rows)
    age = random.integers(18, 80, rows)
    member = random.random(rows) < 0.4
    days = random.integers(0, 900, rows)
    spend = np.exp(3 + age / 50 + 0.5 * member + 0.1 * random.normal(size=rows)).round(2)
    odds = 2 * (colour == "red") - (age - 45) / 10 + days / 300 - 2.5
    return pl.DataFrame(
        {
            "customer_id": [f"C-{seed}-{number:05}" for number in range(rows)],
            "colour": colour,
            "age": age,
            "member": member,
            "joined": [date(2021, 1, 1) + timedelta(int(day)) for day in days],
            "spend": spend,
            "visits": pl.Series(random.poisson(3, rows)).scatter(np.arange(0, rows, 9), None),
            "country": "NZ",
            "churn": np.where(random.random(rows) < 1 / (1 + np.exp(-odds)), "yes", "no"),
        }
    )


def blobs(sizes, seed=0):
    """Classes 'c0', 'c1', ... with these numbers of rows."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(2, len(codes)))
    return pl.DataFrame(
        {"a": 4 * codes + noise[0], "b": noise[1], "label": [f"c{code}" for code in codes]}
    )


def decisions_on(model, column):
    return " ".join(str(decision) for decision in model.decisions if decision.column == column)


def said(model, setting):
    return " ".join(str(decision) for decision in model.decisions if decision.setting == setting)


def saved_and_loaded(model, folder, rows, **options):
    model.save(folder / "model.fw")
    loaded = fw.load(folder / "model.fw", **options)
    assert loaded.predict_table(rows).equals(model.predict_table(rows))
    return loaded
