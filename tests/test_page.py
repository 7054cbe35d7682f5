"""The HTML page in a browser, and results in a notebook."""

import os
import re
import shutil
from html import unescape

import pytest
from needs import needs
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import rulespec
from rulespec.drawing.page import page_html
from rulespec.pages import page_of

MARKUP = "<img src=x onerror=document.title=1></script>"
TWO = ["classic", "--set", "players=2"]


def in_browser(test):
    return pytest.mark.xdist_group("browser")(needs("chromium", "chromedriver")(test))


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        *quiet,
        *as_root,
    ]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Two promises are broken, and one that fails is waived."""
    variant = tmp_path_factory.mktemp("page") / "<b>.toml"
    variant.write_text(
        f'players = 2\nduties = []\n[waives]\nforced-entry = "{MARKUP}"\n'
        '[properties]\nslow = "not at(0, 13)"'
    )
    only = ["no-self-capture", "slow", "forced-entry", "piece-conservation"]
    rules = rulespec.load_variant(variant, own_landing="capture")
    return rulespec.check(rules, only=only)._replace(named=False)


@pytest.fixture
def visit(browser, tmp_path):
    def opened(html, width=1100, height=700, scripts=True, media="screen", theme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        features = [{"name": "prefers-color-scheme", "value": theme}]
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"media": media, "features": features}
        )
        (tmp_path / "page.html").write_text(html, "utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        return browser

    return opened


def find(parent, selector):
    return parent.find_elements(By.CSS_SELECTOR, selector)


def captions(browser):
    return [one.text for one in find(browser, ".game .caption > :first-child") if one.text]


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def words(html):
    html = re.sub(r"<(script|style|svg)\b.*?</\1>", "", html, flags=re.DOTALL)
    return unescape(re.sub(r"<[^>]*>", "", html))


@in_browser
def test_keys_step_the_game_in_view_and_rows_link_to_it(visit, report):
    browser = visit(page_html(page_of(report)))
    first, second = captions(browser)[:2]
    drawn = find(browser, ".frame")[0].get_attribute("innerHTML")
    press(browser, Keys.HOME, Keys.ARROW_LEFT, Keys.ARROW_RIGHT)
    assert captions(browser)[0].startswith("Step 1 of") and captions(browser)[1] == second
    assert find(browser, ".frame")[0].get_attribute("innerHTML") != drawn
    find(browser, "[data-key=End]")[0].click()
    browser.find_element(By.LINK_TEXT, "slow").click()
    press(browser, Keys.HOME)
    assert captions(browser)[0] == first and captions(browser)[1].endswith("The start")
    assert find(browser, ".frame")[0].get_attribute("innerHTML") == drawn


@pytest.mark.slow
@in_browser
def test_users_text_stays_text(visit, report):
    browser = visit(page_html(page_of(report)))
    find(browser, "summary")[-1].click()
    assert MARKUP in find(browser, "body")[0].text and "<b>.toml" in browser.title
    assert not find(browser, "img, [src], [href]:not([href^='#'])")


@pytest.mark.slow
@in_browser
@pytest.mark.parametrize(("width", "height"), [(360, 600), (320, 520)])
def test_board_and_caption_fit_a_phone_together(visit, report, width, height):
    browser = visit(page_html(page_of(report)), width, height)
    board, caption = (find(browser, f".game {part}")[0].rect for part in ("svg", ".caption"))
    assert board["width"] > 0.8 * width
    assert 0 < caption["y"] + caption["height"] - board["y"] <= height
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width


@pytest.mark.slow
@in_browser
def test_without_scripts_the_last_position_shows(visit, report):
    html = page_html(page_of(report))
    drawn = find(visit(html), ".frame")[0].get_attribute("innerHTML")
    browser = visit(html, scripts=False)
    frame = find(browser, ".frame")[0]
    assert frame.is_displayed() and not find(browser, "button")
    assert frame.get_attribute("innerHTML").replace("\n", "") == drawn.replace("\n", "")
    assert captions(browser)[0].endswith("the offending step")


@pytest.mark.slow
@in_browser
def test_a_long_game_is_small_prints_whole_and_has_a_dark_theme(visit):
    game = rulespec.simulate("classic", 1).first_game()
    html = page_html(page_of(game))
    assert len(game.steps) > 200 and len(html) < 1000 * len(game.steps)
    browser = visit(html, media="print", theme="dark")
    steps, body = find(browser, "ol")[0], find(browser, "body")[0]
    assert steps.get_property("scrollHeight") == steps.get_property("clientHeight")
    assert find(browser, "details li")[0].rect["height"] > 0
    assert body.value_of_css_property("background-color") == "rgba(255, 255, 255, 1)"
    body = find(visit(html, theme="dark"), "body")[0]
    assert body.value_of_css_property("background-color") == "rgba(23, 25, 28, 1)"


@pytest.mark.slow
@in_browser
def test_results_in_a_notebook_keep_to_themselves(visit, report):
    game = report.result("slow").game
    notebook = '<!doctype html><meta charset="utf-8"><h1>Notes</h1>'
    size = find(visit(notebook), "h1")[0].rect
    browser = visit(notebook + game._repr_html_() * 2)
    assert find(browser, "h1")[0].rect["height"] == size["height"]
    before = captions(browser)
    press(browser, Keys.ARROW_LEFT)
    assert captions(browser) == before and len(find(browser, "nav")) == 2
    find(browser, ".game")[1].send_keys(Keys.HOME)
    assert captions(browser)[0] == before[0] and captions(browser)[1].endswith("The start")


def test_a_report_leads_with_what_is_wrong_and_says_which_piece_went_where(report):
    text = words(report._repr_html_())
    promise = report.result("no-self-capture").property.claim
    order = ["no-self-capture and slow are violated", "--set own_landing=capture", promise]
    order += ["Another piece of A goes from", "piece-conservation", "Waived, as"]
    assert sorted(order, key=text.index) == order
    assert not re.search("violat|offend", text[text.index("Waived, as") :])


@pytest.mark.slow
def test_each_result_draws_itself():
    two = rulespec.load_variant("classic", players=2)
    search = rulespec.find(two, "at(0, 7)")
    capture = rulespec.find(two, "captures and target == 1 and mover == 0")
    for result, said in [
        (search, "Found: at(0, 7)"),
        (search.game, "A's piece goes from 1 to 7."),
        (
            capture.game,
            "from its 21 (A's 1) to the yard",
        ),
        (rulespec.replay(two, search.game.to_json()), "The game is legal"),
        (rulespec.diff(two, two), "play the same"),
        (rulespec.diff(two, rulespec.load_variant(two, start_out=0)), "The opening"),
        (rulespec.sweep(two, ["own_landing"], only=["no-self-capture"]), "fails when"),
    ]:
        assert said in words(result._repr_html_())


def test_each_page_shows_the_step_in_dispute(run, tmp_path):
    page, log = tmp_path / "page.html", tmp_path / "log"
    log.write_text('[{"roll": 2, "from": 1, "to": 99}]')
    (tmp_path / "two.toml").write_text('extends = "classic"\nplayers = 2')
    for args, boards, said in [
        (["replay", *TWO, log], 1, ["A rolls 2 and moves 1 to 99 ✗"]),
        (["conform", *TWO, "--log", log], 3, ["1 of 1 differ", "moves 1 to 3", "moves 1 to 99"]),
        (
            ["diff", tmp_path / "two.toml", *TWO, "--set", "duties=[]"],
            3,
            ["Second: classic --set players=2 --set 'duties=[]'", "No move from"],
        ),
    ]:
        assert run(*args, "--html", page).exit_code == 1
        html = page.read_text("utf-8")
        assert html.count("<figure") == boards
        assert all(text in words(html) for text in said), words(html)
