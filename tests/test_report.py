"""The report, in a real browser."""

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright
from servers import program
from tables import QUICK

import fitwright as fw

TRAP = "<img src=x onerror=alert(1)></script>'\""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def opened(browser, tmp_path):
    page, faults = browser.new_page(viewport={"width": 420, "height": 800}), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
    )

    def opened(result):
        result.to_html(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
    assert faults == []


def test_a_classifiers_report_shows_users_text_as_text(opened, table):
    renamed = table.with_columns(pl.col("churn").replace("yes", f"z{TRAP}")).rename(
        {"churn": TRAP, "age": "<b>age</b>"}
    )
    model = fw.train(renamed, TRAP, test=0.2, **QUICK)
    page = opened(model)
    expect(page.locator("h1")).to_contain_text(TRAP)
    expect(page.locator("#scores")).to_contain_text(f"{model.test_scores['roc_auc']:.4f}")
    expect(page.locator("#leaderboard")).to_contain_text("LightGBM")
    expect(page.locator("#decisions")).to_contain_text("customer_id")
    expect(page.locator("#columns")).to_contain_text("<b>age</b>")
    expect(page.locator("#roc-curve .scatterlayer .js-line")).to_have_count(2)
    expect(page.locator("#roc-curve .legendtext")).to_have_text(f"z{TRAP}")
    assert page.locator("main img").count() == 0


def test_a_regressors_report_shows_residuals(opened, regressor, new_rows):
    page = opened(regressor.evaluate(new_rows))
    expect(page.locator("#residuals .point")).to_have_count(2 * new_rows.height)


def test_the_profile_page_can_be_searched_and_sorted(opened, table):
    page = opened(
        fw.profile(
            table.with_columns(pl.col("colour").replace("red", TRAP)).rename({"age": TRAP}), "churn"
        )
    )
    cards = page.locator("article:visible h3")
    expect(cards).to_have_count(table.width)
    expect(page.locator("#associations .hm image")).to_have_count(1)
    page.get_by_label("Order").select_option("missing")
    expect(cards.first).to_contain_text("visits")
    page.get_by_label("Find").fill("onerror")
    expect(cards).to_have_text([f"{TRAP} number"])
    assert page.locator("main img").count() == 0
