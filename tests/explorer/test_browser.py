from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from deepclust import load


def lasso_around(page, locator):
    box = locator.bounding_box()
    left, top = box["x"] - 3, box["y"] - 3
    right, bottom = left + box["width"] + 6, top + box["height"] + 6
    page.keyboard.press("l")
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*corner)
    page.mouse.up()


def submit(page, text=None):
    if text:
        page.fill("dialog input", text)
    page.click("dialog .primary")
    expect(page.locator("dialog")).to_have_count(0, timeout=30_000)


def test_correcting_and_saving(explorer, open_page, customers):
    page = open_page(explorer.url)
    page.click("[data-key=cluster-0]")
    page.get_by_role("button", name="Rename").click()
    submit(page, "<b>Regulars</b>")
    expect(page.locator("#map .tag").filter(has_text="<b>Regulars</b>")).to_be_visible()
    page.get_by_role("button", name="Compare").click()
    submit(page)
    expect(page.locator("#comparison .traits")).to_contain_text("spend")
    page.click("[data-key=cluster-1]")
    page.get_by_role("button", name="Split").click()
    submit(page)
    expect(page.locator("h1")).to_have_text("4 clusters in a.csv")
    page.keyboard.press("Control+z")
    expect(page.locator("h1")).to_have_text("3 clusters in a.csv")
    page.click("[data-key=redo]")
    page.reload()
    expect(page.locator("h1")).to_have_text("4 clusters in a.csv")
    page.click("[data-key=save]")
    submit(page, "mine")
    expect(page.locator("#message")).to_contain_text("Saved in")
    assert "<b>Regulars</b>" in load("mine/model").names_ and load("mine/model").n_clusters_ == 4


def test_a_lasso_is_described_downloaded_and_moved(explorer, open_page):
    page = open_page(explorer.url)
    lasso_around(page, page.locator("#map .trace").first)
    expect(page.locator("#selection")).to_contain_text("What sets them apart")
    n_selected = int(page.inner_text("#selection h3").split()[0])
    with page.expect_download() as download:
        page.click("text=Download CSV")
    table = pd.read_csv(Path(download.value.path()))
    assert len(table) == n_selected >= 38 and table["segment"].value_counts().iloc[0] >= 38
    page.click("text=Move to a cluster")
    submit(page, "Chosen")
    expect(page.locator("#list")).to_contain_text("Chosen")


def test_questions_are_answered_with_one_key_each(explorer, open_page, customers):
    page = open_page(explorer.url)
    page.click("[data-key=ask]")
    groups = []
    for count in range(10):
        expect(page.locator("#question")).to_contain_text(f"{count} answer")
        row = int(page.inner_text(".asked h3"))
        group = "old" if customers["segment"][row] == "old" else "others"
        if group in groups:
            page.keyboard.press(str(groups.index(group) + 1))
        else:
            groups.append(group)
            page.keyboard.press("n")
            submit(page, group)
    expect(page.locator("#accuracy")).to_contain_text("right after 10 answers")
    expect(page.locator("h1")).to_have_text("2 clusters in a.csv")


def test_the_keyboard_reaches_rows_and_text_stays_text(explorer, open_page):
    page = open_page(explorer.url, 390, color_scheme="dark")
    page.focus("#map")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#row")).to_contain_text("segment")
    page.keyboard.press("/")
    page.keyboard.type("hyperlink")
    page.locator("#selection .entry").press("Enter")
    expect(page.locator("#row")).to_contain_text("<img src=x")
    assert page.title() == "3 clusters in a.csv"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 22, 27)"


def test_a_second_tab_catches_up_and_a_stopped_server_is_told(explorer, open_page):
    first, second = open_page(explorer.url), open_page(explorer.url)
    for page in (first, second):
        page.click("[data-key=cluster-0]")
        page.get_by_role("button", name="Merge").click()
    submit(first)
    second.click("dialog .primary")
    expect(second.locator("dialog .alert")).to_contain_text("another tab")
    expect(second.locator("h1")).to_have_text("2 clusters in a.csv")
    explorer.stop()
    first.click("[data-key=undo]")
    expect(first.locator("#message")).to_contain_text("The explorer has stopped")


def test_it_shows_inside_a_notebooks_frame(explorer, browser):
    page = browser.new_page()
    page.set_content(explorer._repr_html_())
    expect(page.frame_locator("iframe").locator("#list > li")).to_have_count(3, timeout=30_000)
    page.close()
