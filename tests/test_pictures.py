"""Boards in the terminal, as SVG and as graphs, and the page in a browser."""

import os
import shutil
from itertools import pairwise
from math import dist
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from needs import needs
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import rulespec
from rulespec.drawing.graph import rewrites
from rulespec.drawing.grid import board_lines
from rulespec.drawing.layout import cross, fields, point_of, wheel
from rulespec.game.ruleset import Rules
from rulespec.properties.strategies import variants


@pytest.mark.parametrize("preset", ["classic", "ludo", "parchis"])
def test_the_cross_is_one_path_from_each_start_to_its_goal(preset):
    board = Rules(rulespec.load_variant(preset)).board
    layout = cross(board)
    for seat, start in enumerate(board.starts):
        way = [*(layout.ring * 2)[start : start + board.track], *layout.goals[seat]]
        assert all(1 <= dist(a, b) < 1.5 for a, b in pairwise(way))


@settings(max_examples=60)
@given(variants(seats=8, spacing=30, pieces=8, goal=9))
def test_every_board_shows_every_field_apart(variant):
    rules = Rules(variant)
    layout = cross(rules.board) or wheel(rules.board)
    assert len({point_of(rules.board, layout, key) for key in fields(rules)}) == len(fields(rules))
    text = "".join(text for line in board_lines(rules, rules.opening) for text, _ in line)
    assert text.count("B") == variant.pieces - max(0, variant.start_out - 1)
    assert ElementTree.fromstring(rulespec.draw(variant)).tag.endswith("svg")


def test_each_step_names_its_rules_and_rewritten_edges():
    game = rulespec.find(rulespec.load_variant("classic", players=2), "captures").game
    last = list(rewrites(game))[-1]
    assert "capture" in last.rules
    assert [target for _, _, target in last.added if target.startswith("yard")] in (
        ["yard_A"],
        ["yard_B"],
    )
    assert {source for source, _, _ in last.removed} == {source for source, _, _ in last.added}
    assert 'A4 -> field0 [label="at"' in rulespec.draw("classic", form="dot")


@pytest.fixture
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


@needs("chromium", "chromedriver")
def test_the_page_steps_through_a_game_and_keeps_text_as_text(run, browser, tmp_path):
    markup = "<img src=x onerror=document.title=1></script>"
    variant = tmp_path / "<b>.toml"
    variant.write_text(f'own_landing = "capture"\nplayers = 2\n[waives]\nforced-entry = "{markup}"')
    run("check", variant, "--html", tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    assert markup in browser.find_element(By.TAG_NAME, "table").text
    assert (browser.title, browser.find_elements(By.CSS_SELECTOR, "img, b, [src], [href]")) == (
        "rulespec check <b>",
        [],
    )

    game = browser.find_element(By.CLASS_NAME, "game")

    def shown():
        [frame] = [
            n for n, f in enumerate(game.find_elements(By.CLASS_NAME, "frame")) if f.is_displayed()
        ]
        return frame, game.find_element(By.CSS_SELECTOR, "[aria-current]").text

    assert shown() == (4, "A rolls 6 and moves 1 to 7 (self-capture) ✗ the offending step")
    game.send_keys(Keys.HOME, Keys.ARROW_LEFT, Keys.ARROW_RIGHT)
    assert shown() == (1, "A rolls 6 and enters")
    game.find_element(By.CSS_SELECTOR, "[data-key=ArrowRight]").click()
    assert shown() == (2, "A rolls 6 and moves 1 to 7")


def test_each_page_marks_the_step_in_dispute(run, tmp_path):
    two, page, log = ["classic", "--set", "players=2"], tmp_path / "page.html", tmp_path / "log"
    log.write_text('[{"roll": 2, "from": 1, "to": 99}]')
    (tmp_path / "two.toml").write_text('extends = "classic"\nplayers = 2')
    for args, caption in [
        (["replay", *two, log], "A rolls 2: 1 to 99 ✗"),
        (["conform", *two, "--log", log], "A rolls 2: 1 to 99 ✗"),
        (["diff", tmp_path / "two.toml", *two, "--set", "duties=[]"], "✗ the step in dispute"),
        (["check", *two, "--vary", "own_landing", "-p", "no-self-capture"], "✗ the offending step"),
    ]:
        assert run(*args, "--html", page).exit_code == 1
        assert caption in page.read_text("utf-8")
