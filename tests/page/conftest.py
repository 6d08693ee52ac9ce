import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import driver
import pytest


@pytest.fixture(scope="session")
def browser():
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def address():
    with driver.served() as address:
        yield address


@pytest.fixture
def tab(browser):
    """An empty tab. Its test fails if a script throws, or the browser blocks anything."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(driver.PATIENCE_MS)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def page(tab, address):
    tab.goto(address)
    return tab


@pytest.fixture
def example(page):
    page.get_by_role("button", name="Try the example").click()
    driver.wait_for_review(page)
    return page


@pytest.fixture
def notepad(tmp_path):
    return shutil.copytree(driver.REPOSITORY / "examples" / "notepad", tmp_path / "notepad")


@pytest.fixture
def static_host(tmp_path):
    """A plain file server for `tmp_path`, which lists what it was asked."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, code="-", size="-"):
            server.asked.append((self.command, self.path))

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path))
    server.asked, server.address = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
