"""Logs the page source when an AppiumLibrary keyword fails, so that tapmend can see the screen of the failure.

usage: robot --listener TapmendListener.py tests/
"""

from typing import Any

from robot.api import logger
from robot.libraries.BuiltIn import BuiltIn

ROBOT_LISTENER_API_VERSION = 2


def end_keyword(name: str, attributes: dict[str, Any]) -> None:
    if attributes["status"] != "FAIL" or not attributes["libname"]:
        return
    try:
        library: Any = BuiltIn().get_library_instance(attributes["libname"])
        if any(base.__name__ == "AppiumLibrary" for base in type(library).__mro__):
            logger.info(library.get_source())
    # The test's own failure matters more, and the session may be gone.
    except Exception as error:  # noqa: BLE001
        logger.debug(f"No page source for {name}: {type(error).__name__}")
