"""Drives the repair page in a real Chromium, for its tests and its benchmark."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

REPOSITORY = Path(__file__).resolve().parents[2]
TAPMEND = os.environ.get("TAPMEND", str(REPOSITORY / "target" / "release" / "tapmend"))
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium() -> Iterator[Browser]:
    executable = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert executable, "Chromium is missing: put `chromium` on the PATH, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@contextmanager
def served() -> Iterator[str]:
    """The address of a running `tapmend web`."""
    with subprocess.Popen([TAPMEND, "web", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = re.search(r"http://\S+", server.stdout.readline())
            assert address
            yield address.group()
        finally:
            server.terminate()


def drop(page: Page, *paths: Path, on: str = ".dropzone") -> None:
    """Drops files and folders as the desktop would, so that the page gets real directory entries."""
    box = page.locator(on).bounding_box()
    assert box
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": event, "x": box["x"] + 12, "y": box["y"] + 12, "data": data})


def wait_for_review(page: Page) -> None:
    expect(page.locator("main.review[aria-busy=false]")).to_be_visible()


def accept_all(page: Page) -> None:
    page.get_by_role("button", name="Options").click()
    page.get_by_label("Apply doubtful repairs too").check()
    page.get_by_role("button", name="Done").click()
    wait_for_review(page)


def download(page: Page, button: str) -> Path:
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    saved = started.value.path()
    return Path(shutil.copy(saved, saved.with_name(started.value.suggested_filename)))


def edits_in_page(page: Page) -> tuple[bytes, dict[str, bytes]]:
    """The downloaded patch and repaired files."""
    wait_for_review(page)
    if page.get_by_role("button", name="Download patch").is_disabled():
        return b"", {}
    with zipfile.ZipFile(download(page, "Download repaired files")) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return download(page, "Download patch").read_bytes(), files


def repair(case: Path, suite: str, *options: str) -> dict:
    """Runs the command line on a folder that holds the suite, `old` and `new`."""
    command = [TAPMEND, "repair", suite, "--old", "old", "--new", "new", "--root", ".", "--format", "json", *options]
    result = subprocess.run(command, cwd=case, capture_output=True, check=False)
    assert result.returncode in (0, 1), result.stderr.decode()
    return json.loads(result.stdout)


def edits_of_command(case: Path, suite: str, scratch: Path, *options: str) -> tuple[bytes, dict[str, bytes]]:
    """The patch and the files that the command line writes, in a copy of the case."""
    copy = shutil.copytree(case, scratch, copy_function=shutil.copyfile)
    result = repair(copy, suite, "--write", "--patch", "edits.patch", *options)
    files = {Path(name).as_posix(): (copy / name).read_bytes() for name in result["files"]}
    return (copy / "edits.patch").read_bytes(), files
