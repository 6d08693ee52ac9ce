"""Compares the repair page with the command line. Run `cargo build --release` first."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import driver
from playwright.sync_api import Browser

# Times the drop to the first frame after the results are in, and notes each task that held the page up.
STOPWATCH = """() => { window.measured = new Promise((resolve) => {
    let start;
    const stalls = [0];
    addEventListener("drop", () => (start = performance.now()), true);
    const tasks = new PerformanceObserver((list) => stalls.push(...list.getEntries().map((task) => task.duration)));
    tasks.observe({ type: "longtask" });
    new MutationObserver((_, observer) => {
        if (!document.querySelector("main.review, [role=alert]")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => {
            const elapsed = performance.now() - start;
            setTimeout(() => resolve([elapsed / 1000, Math.max(...stalls) / 1000]), 200);
        }));
    }).observe(document.body, { childList: true });
}); }"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)
    same = tasks.add_parser("edits", help="check that the patch and the repaired files are byte-identical")
    same.add_argument("cases", type=Path, help="a folder of folders, each with suite.robot, old/ and new/")
    speed = tasks.add_parser("speed", help="time both, in turns")
    speed.add_argument("case", type=Path, help="a folder with suite/, old/ and new/")
    speed.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with driver.chromium() as browser, driver.served() as address, tempfile.TemporaryDirectory() as scratch:
        if arguments.task == "edits":
            return compare_edits(browser, address, arguments.cases.resolve(), Path(scratch))
        compare_speed(browser, address, arguments.case.resolve(), arguments.runs, Path(scratch))
        return 0


def compare_edits(browser: Browser, address: str, cases: Path, scratch: Path) -> int:
    results = []
    for case in sorted(suite.parent for suite in cases.glob("*/suite.robot")):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(address)
            driver.drop(page, case)
            for accept in ("sure", "all"):
                if accept == "all":
                    driver.accept_all(page)
                edits = driver.edits_of_command(case, "suite.robot", scratch / accept / case.name, "--accept", accept)
                is_same = driver.edits_in_page(page) == edits
                results.append((is_same, bool(edits[0])))
                print(f"{case.name:32} {accept:5} {len(edits[0]):6} bytes  {'identical' if is_same else 'DIFFERENT'}")
    identical, with_edits = (sum(result[column] for result in results) for column in (0, 1))
    print(f"{identical} of {len(results)} identical; {with_edits} have edits")
    return 0 if results and identical == len(results) else 1


def compare_speed(browser: Browser, address: str, case: Path, runs: int, scratch: Path) -> None:
    inputs = {"folder": case, "zip": Path(shutil.make_archive(str(scratch / "case"), "zip", case))}
    # The first run compiles the repairer.
    time_command(case)
    commands: list[float] = []
    pages: dict[str, list[tuple[float, float]]] = {name: [] for name in inputs}
    for _ in range(runs):
        commands.append(time_command(case))
        for name, path in inputs.items():
            pages[name].append(time_page(browser, address, path))
    command = statistics.median(commands)
    print(f"command line   {command:.2f} s (median of {runs})")
    for name, timings in pages.items():
        seconds, stall = (statistics.median(timing[column] for timing in timings) for column in (0, 1))
        print(f"page, {name:8} {seconds:.2f} s, {seconds / command:.1f} times; longest stall {stall * 1000:.0f} ms")


def time_command(case: Path) -> float:
    start = time.perf_counter()
    command = [driver.TAPMEND, "repair", "suite", "--old", "old", "--new", "new"]
    assert subprocess.run(command, cwd=case, stdout=subprocess.DEVNULL, check=False).returncode in (0, 1)
    return time.perf_counter() - start


def time_page(browser: Browser, address: str, path: Path) -> tuple[float, float]:
    """On a first visit, once the page has loaded."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address, wait_until="networkidle")
        page.evaluate(STOPWATCH)
        driver.drop(page, path)
        seconds, stall = page.evaluate("window.measured")
        driver.wait_for_review(page)
        return seconds, stall


if __name__ == "__main__":
    sys.exit(main())
