"""The main paths again, in Firefox. Playwright drives only its own build, so Mozilla's Marionette drives this one."""

import re
from pathlib import Path

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import MarionetteException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

EXAMPLES = Path(__file__).parents[2] / "examples"


class Window:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector, pattern=""):
        """Waits for an element whose text holds the pattern."""

        def found(driver):
            elements = driver.find_elements(By.CSS_SELECTOR, selector)
            return next((each for each in elements if re.search(pattern, each.text, re.DOTALL)), None)

        wait = Wait(self.driver, timeout=30, ignored_exceptions=MarionetteException)
        return wait.until(found, message=f"{selector} with {pattern!r}")

    def press(self, element, pointer, times=1):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
        actions = self.driver.actions.sequence("pointer", pointer, {"pointerType": pointer})
        actions.pointer_move(0, 0, origin=element)
        for _ in range(times):
            actions.pointer_down().pointer_up()
        actions.perform()


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    folder, prefs = tmp_path_factory.mktemp("firefox"), {"ui.prefersReducedMotion": 1}
    options = {"headless": True, "port": 0, "prefs": prefs, "workspace": str(folder), "startup_timeout": 200}
    driver = Marionette(bin=program("firefox-esr"), gecko_log=str(folder / "log"), **options)
    try:
        driver.start_session()
        yield Window(driver)
    finally:
        driver.cleanup()


def test_typed_values_start_a_game_whose_cards_are_played_from_behind_a_curtain(firefox, serve):
    api = serve(EXAMPLES / "bazaar/bazaar.py", EXAMPLES / "connect_four/connect_four.py")
    firefox.driver.navigate(f"{api.server.url}/games/bazaar?players=human,human&seed=3")
    firefox.press(firefox.find("[aria-label=hand_size]"), "mouse")
    firefox.driver.actions.sequence("key", "keyboard").send_keys(f"{Keys.TAB}50{Keys.TAB}7{Keys.TAB}6").perform()
    firefox.press(firefox.find("button", "^Start"), "mouse", 2)
    firefox.press(firefox.find(".curtain .primary", "First"), "mouse", 2)
    firefox.find(".bar", "spice = 50.*silk = 7.*theft = 6")
    firefox.press(firefox.find("button.playing-card", "Toll"), "mouse", 2)
    firefox.find('[data-at="1"] .curtain', "Second is next")
    assert not firefox.driver.find_elements(By.CSS_SELECTOR, ".playing-card")

    firefox.driver.navigate(f"{api.server.url}/play/{api.begin('connect_four', 'human', 'human')}")
    firefox.press(firefox.find(".board-square"), "touch")
    firefox.find('[data-at="1"] .board-square:nth-child(36)', "x")


def test_balance_follows_a_save_and_leads_to_a_game(firefox, serve, toss):
    firefox.driver.navigate(f"{serve(toss.path).server.url}/balance/toss")
    firefox.find('[data-outcome="first"] strong', r"^(49\.9|50\.0)")
    toss.edit("Param(4,", "Param(6,")
    firefox.find('[data-outcome="first"]', r"16\.[67].*was (49\.9|50\.0)")
    firefox.press(firefox.find('[data-outcome="first"] a'), "mouse")
    firefox.press(firefox.find('[data-step] [aria-label="To the end"]'), "touch")
    firefox.find(".status", "First wins")
