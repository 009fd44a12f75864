import pytest

from tests.integrations.test_other_browsers import browser
from tests.integrations.web_ui.window import Window
from tests.web_ui.conftest import recordings, shop, viewer

__all__ = ["browser", "recordings", "shop", "viewer"]


@pytest.fixture
def window(browser):
    """Fails the test on an uncaught error."""
    browser.set_window_size(1280, 900)
    window = Window(browser)
    yield window
    assert window.errors() == []
