"""Reads and works the UI through Selenium, waiting as Playwright would."""

import time

from selenium.webdriver import ActionChains

from tests.support.recording import eventually
from tests.web_ui.screen import ROWS

_MATCHING = """const [selector, text] = arguments;
  const all = [...document.querySelectorAll(selector)].filter((one) => one.textContent.includes(text));"""
_NOTE_ERRORS = """window.errors ??= [];
  addEventListener("error", ({ message }) => errors.push(message));
  addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));"""
_PATIENCE_SECONDS = 30


class Window:
    def __init__(self, driver):
        self.driver = driver

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.driver.execute_script(_NOTE_ERRORS)

    def errors(self):
        return self.driver.execute_script("return window.errors ?? []")

    def texts(self, selector, text=""):
        return self.driver.execute_script(
            f"{_MATCHING} return all.map((one) => one.textContent)", selector, text
        )

    def find(self, selector, text=""):
        """The first that has the text, once nothing is loading."""
        script = f"{_MATCHING} return document.querySelector('.loading, [aria-busy=true]') ? null : all[0]"
        return eventually(lambda: self.driver.execute_script(script, selector, text), _PATIENCE_SECONDS)

    def expect(self, selector, texts):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.texts(selector) != texts and time.monotonic() < deadline:
            time.sleep(0.05)
        assert self.texts(selector) == texts, self.texts(selector)

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def press(self, label):
        self.click("button, nav a", label)

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def toggle(self, name):
        self.find(ROWS, name).find_element("css selector", ".twisty").click()

    def cell(self, name, column):
        row = self.find(ROWS, name)
        return row.find_element("css selector", f".{column} .value").get_attribute("textContent")

    def pointer_at(self, x, y):
        """Actions that begin at this place in the chart."""
        box = self.driver.execute_script(
            "return arguments[0].getBoundingClientRect()", self.find(".chart canvas")
        )
        actions = ActionChains(self.driver, duration=50)
        actions.w3c_actions.pointer_action.move_to_location(round(box["x"]) + x, round(box["y"]) + y)
        actions.w3c_actions.key_action.pause()
        return actions
