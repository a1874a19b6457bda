"""The live page as a student uses it, in Chromium."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import simulator
from tests.live.browsing import DESKTOP, PHONE, browser_tab, needs_chromium, scrolls_sideways

pytest.importorskip("solara", reason="the extra 'live' is not installed")
pytestmark = needs_chromium

# This plugin shows from outside how many batches the server has scored.
COUNTING = """
from simulator import register_score

@register_score("counting", lowest=0.0)
def counting(report, reference, facts):
    with open("batches", "a") as tally:
        tally.write(".")
    return 1.0 * (report == reference)
"""
QUICK = ("--set", "equilibrium.replications=8", "--set", "dynamics.samples=1")


@contextmanager
def explored(*arguments, window=DESKTOP):
    """The page, which may fetch nothing from elsewhere. Afterwards Ctrl+C must end the server, with the tab open."""
    command = [sys.executable, "-m", "simulator", "explore", "--port", "0", "--no-browser", *arguments]
    offline = os.environ | {"SOLARA_ASSETS_CDN": "nowhere/"}
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=offline)
    try:
        address = re.search(r"http://localhost:\d+", server.stdout.readline())[0]
        faults = []
        with browser_tab(window) as page:
            page.on("request", lambda sent: sent.url.startswith((address, "blob:", "data:")) or faults.append(sent.url))
            page.on("response", lambda answer: answer.status < 400 or faults.append(answer.url))
            page.goto(address)
            yield page
            assert faults == []
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
    finally:
        server.kill()
        server.communicate()


def sees(page, pattern):
    page.get_by_text(re.compile(pattern)).filter(visible=True).first.wait_for()


def press(page, button):
    page.get_by_role("button", name=button).click()


def slide(page, label, share):
    track = page.get_by_text(re.compile(f"^{label}: ")).locator("..").locator(".v-slider")
    track.click(position={"x": max(share * track.bounding_box()["width"], 0.1), "y": 16})


def choose(page, menu, entry):
    page.get_by_label(menu).locator("..").click()
    page.get_by_role("listbox").last.evaluate("list => list.parentElement.scrollTo(0, list.scrollHeight)")
    page.get_by_role("option", name=re.compile(f"^{entry}: ")).click()


def test_effort_collapses_and_recovers_and_the_settings_download():
    with explored("--set", "workers.p_plus=0.1834", "--set", "name=<b>mine</b>") as page:
        sees(page, "Effort is an? .*equilibrium")
        sees(page, "crowdeq: <b>mine</b>")
        press(page, "Step")
        sees(page, "In round 1, ")
        press(page, "Play")
        slide(page, "Cost of effort", 0.95)
        sees(page, "Effort is not an? .*equilibrium")
        sees(page, r"In round \d+, (?!.*effort)")
        slide(page, "Cost of effort", 0.1)
        sees(page, "This crowd has left that state")
        choose(page, "Mechanism", "anchored")
        sees(page, r"In round \d+, (9\d|100)% are making an effort")
        sees(page, "Gold tasks: 40")
        sees(page, "^anchored$")

        slide(page, "Gold tasks", 0)
        press(page, "Reset")
        sees(page, "needs gold tasks. Set “Gold tasks” above 0")
        sees(page, "In round 0, 75% are making an effort")
        sees(page, "Download the last settings that worked")
        choose(page, "The rest start with", "permuted")
        choose(page, "Mechanism", "spot_check")
        sees(page, "25% are flipping")
        with page.expect_download() as download:
            press(page, "Download settings")
        download.value.save_as("mine.yaml")
    settings = simulator.load("mine.yaml").to_dict()
    assert (settings["mechanism"]["preset"], settings["mechanism"]["gold"]) == ("spot_check", 200)
    assert settings["dynamics"]["start"] == {"effort": 0.75, "permuted": 0.25}
    assert settings["workers"][0]["p_plus"] == 0.1834


def is_idle(page):
    page.wait_for_timeout(2000)  # for a round that had already begun
    before = Path("batches").stat().st_size
    page.wait_for_timeout(3000)
    return Path("batches").stat().st_size == before


def test_nothing_plays_on_after_a_pause_or_a_reload_and_ctrl_c_ends_a_crowd_in_play():
    Path("counting.py").write_text(COUNTING)
    with explored("--plugin", "counting.py", "--set", "mechanism.score=counting", *QUICK) as page:
        for button in ("Play", "Pause", "Play"):
            press(page, button)
        sees(page, r"In round ([3-9]|\d\d+), ")
        press(page, "Pause")
        sees(page, "^Play$")
        assert is_idle(page)

        press(page, "Play")
        assert not is_idle(page)
        page.reload()
        sees(page, "In round 0, ")
        sees(page, "^Effort ")
        assert is_idle(page)
        press(page, "Play")
        sees(page, r"In round [1-9]")


def test_on_a_phone_the_controls_sit_below_the_pictures_and_a_warning_comes_first():
    with explored("--set", "assignment.overlap=0", *QUICK, window=PHONE) as page:
        sees(page, "In round 0, ")
        warning = page.get_by_text("Raise “Share of tasks labelled more than once”").bounding_box()
        assert warning["y"] + warning["height"] < PHONE["height"]
        crowd = page.locator(".crowd").bounding_box()
        assert page.locator(".settings").bounding_box()["y"] >= crowd["y"] + crowd["height"]
        assert not scrolls_sideways(page)
