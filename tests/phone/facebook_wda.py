"""Drives the stand-in phone with facebook-wda. The arguments are the agent's URL and the app's bundle id."""

import sys

import wda

url, app = sys.argv[1:]
client = wda.Client(url)
assert client.status()["ready"]

session = client.session(app)
assert session.alert.text == "Allow?"
assert session.alert.buttons() == ["No", "Yes"]
session.alert.click("No")
assert not session.alert.exists

assert tuple(session.window_size()) == (360, 800)
assert session.scale == 2
assert session.orientation == "PORTRAIT"
assert client.screenshot().size == (720, 1600)
assert "XCUIElementTypeButton" in client.source()
assert client.app_current()["bundleId"] == app

session.click(100, 200)
session.tap_hold(30, 40, 2.0)
session.swipe(50, 450, 50, 150)
session.send_keys("milk")

client.home()
assert session.app_state(app).value == 3
session.app_terminate(app)
assert session.app_state(app).value == 1
