"""The report, in a real browser."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

ATTACK = "<img src=x onerror=\"document.title='run'\"></script>"
QUESTIONS = [
    f"How satisfied are you, all things considered, with the {what} of your last order?"
    for what in ("price", "speed")
]
A4_PIXELS = 718
OUT_OF_VIEW = """selector => [...document.querySelectorAll(selector)].filter((each) => {
    const box = each.getBoundingClientRect();
    return box.width && (box.right > innerWidth + 1 || each.scrollWidth > each.clientWidth + 1);
}).map((each) => each.textContent)"""


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def report(cli, customers):
    table = customers.rename(columns={"age": ATTACK}).replace("Bonn", f"{ATTACK} $\\frac$")
    table.assign(segment=table["segment"] + "$\\nonsense$").to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--id", "customer", "--labels", "segment", "-k", "auto", "--out", "out")
    return shutil.move("out/report.html", "alone.html")


def test_the_page_opens_offline_and_keeps_text_as_text(report, open_page):
    page = open_page(report)
    page.mouse.move(*middle_of(page.locator("#map .point").last))
    expect(page.locator("#tip")).to_contain_text(ATTACK)
    page.click("[data-key=cluster-1]")
    expect(page.locator("#details .card h3")).to_contain_text("1")
    page.select_option("#colour", label="city")
    expect(page.locator(".legend")).to_contain_text("<img src=x")
    page.click("[data-key=tab-table]")
    expect(page.locator(".overview")).to_contain_text(ATTACK)
    page.fill("#search", "00017")
    expect(page.locator("#selection h3")).to_have_text("1 row with “00017”")
    assert page.title() == "Clusters in a.csv"
    assert "Plain k-means would do as well" in page.inner_text("body")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_levels_open_into_their_parts(report, open_page):
    page = open_page(report)
    page.locator(".levels button").first.click()
    n_coarse = page.locator("#list > li").count()
    page.locator(".opener").first.click()
    page.locator("#list ul .cluster").first.click()
    assert page.locator("#list > li").count() > n_coarse
    expect(page.locator("#list [aria-pressed=true]")).to_have_count(1)


def test_each_tap_shows_the_tapped_row(cli, open_page):
    corners = np.array([[0, 0], [0, 30], [30, 0]]).repeat(16, axis=0)
    points = corners + 2.5 * np.tile(np.argwhere(np.ones((4, 4))), (3, 1))
    pd.DataFrame(points, columns=["x", "y"]).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "-k", "3", "--out", "out")
    page = open_page("out/report.html", 390, has_touch=True, is_mobile=True)
    page.locator("#map").scroll_into_view_if_needed()
    pixels = [middle_of(each) for each in page.locator("#map .point").all()[::5]]
    shown = []
    for pixel in pixels:
        page.touchscreen.tap(*pixel)
        expect(page.locator("#row h3")).not_to_have_text(shown[-1] if shown else "")
        shown.append(page.inner_text("#row h3"))
        assert middle_of(page.locator(".ring")) == pytest.approx(pixel, abs=2)
    line = int(shown[-1].removeprefix("Line "))
    cells = [float(each) for each in page.locator("#row dd").all_inner_texts()]
    assert cells == [float(each) for each in Path("a.csv").read_text().splitlines()[line - 1].split(",")]


def test_long_names_are_legible_on_a_phone_and_all_is_printed(cli, open_page):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(8 * (np.arange(600) % 3)[:, None] + rng.normal(size=(600, 2)), columns=QUESTIONS)
    table.iloc[[100, 201, 599], 0] = [-40, 90, 2_000]
    table.assign(note="x", secret=1.5).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--ignore", "secret", "-k", "3", "--out", "first")
    cli("edit", "first", "--name", "1=夜ふかしの常連客", "--out", "out")
    page = open_page("out/report.html", 390)
    page.click("[data-key=cluster-0]")
    expect(page.locator("#details .card")).to_contain_text("…price of your last order")
    assert page.evaluate(OUT_OF_VIEW, "html, #details td, #details th, .tree li, .prose td") == []
    page.click("[data-key=tab-outliers]")
    expect(page.locator("#pane .outliers li").first).to_contain_text("Line 601")
    n_outliers = page.locator("#pane .outliers li").count()

    page.set_viewport_size({"width": A4_PIXELS, "height": 1_000})
    page.emulate_media(media="print")
    assert not page.is_visible("#map") and page.locator("#paper .card:visible").count() == 3
    assert page.locator("#paper .outliers li:visible").count() == n_outliers >= 3
    assert "夜ふかしの常連客" in page.inner_text(".still")
    assert page.evaluate(OUT_OF_VIEW, "html, #paper td, #paper th, #paper .card") == []
    assert page.inner_text("h4:text('Columns left out') + table").split() == [
        *("note", "constant", "secret", "as", "you", "asked")
    ]


def test_pictures_come_with_their_names(cli, open_page):
    Path("drawings").mkdir()
    rng = np.random.default_rng(0)
    for number in range(30):
        pixels = rng.integers(0, 60, (16, 16), np.uint8)
        pixels[(np.s_[7:9], np.s_[:, 7:9])[number % 2]] = 255
        Image.fromarray(pixels).save(f"drawings/{number:02}.png")
    cli("cluster", "drawings", "-k", "2", "--out", "out")
    page = open_page("out/report.html")
    expect(page.locator("#details .entry:has(img)").first).to_contain_text(".png")
    page.mouse.move(*middle_of(page.locator("#map .point").last))
    expect(page.locator("#tip img")).to_be_visible()
    assert "curve" not in page.inner_text("body") and "band" not in page.inner_text("body")


def test_the_timeline_has_the_channel_that_sets_the_states_and_exact_times(cli, open_page):
    rng = np.random.default_rng(0)
    names = [f"pump station north, bearing housing, sensor {letter}" for letter in "ABCDE"]
    table = pd.DataFrame(rng.normal(size=(2_000, 5)), columns=names)
    table[names[-1]] += np.repeat([0, 30], 1_000)
    table.assign(time=pd.date_range("2024-03-01", periods=2_000, freq="s")).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--time", "time", "--window", "50", "-k", "2", "--out", "out")
    page = open_page("out/report.html")
    expect(page.locator("#pane .lane-name").first).to_contain_text(names[-1])
    expect(page.locator("#pane details tr")).to_have_count(3)
    page.locator("#pane .lanes").hover(position={"x": 5, "y": 30})
    expect(page.locator("#pane .readout")).to_contain_text("from 2024-03-01 00:00:00 to 2024-03-01 00:16:39")


def test_an_edit_and_a_refit_say_what_is_true_of_them(cli, customers, result):
    customers.drop(columns="segment").to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--out", "first")
    cli("edit", "first", "--merge", "0,1", "--out", "merged")
    merged = Path("merged/report.html").read_text()
    assert (
        "The fit found 3 clusters, and these 2 are edited." in merged
        and "are the most distinct" not in merged
    )
    customers.drop(columns="segment").head(90).to_csv("b.csv", index=False)
    cli("cluster", "b.csv", "--like", "first", "--out", "second")
    assert result("second")["columns"] == result("first")["columns"]
    assert "40 (33.3%)" in Path("second/report.html").read_text()
    assert [(each["earlier_size"], each["size"]) for each in result("second")["clusters"]] == [(40, 30)] * 3
