"""Compares the repair page with the command line. Run `cargo build --release` first."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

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


class Timing(NamedTuple):
    """In seconds."""

    wall: float
    cpu: float
    longest_stall: float = 0


def compare_speed(browser: Browser, address: str, case: Path, runs: int, scratch: Path) -> None:
    archive = Path(shutil.make_archive(str(scratch / "case"), "zip", case))
    # The first run compiles the repairer.
    time_command(case)
    rounds = [
        (time_command(case), time_page(browser, address, archive), time_page(browser, address, case))
        for _ in range(runs)
    ]
    medians = [Timing(*map(statistics.median, zip(*timings, strict=True))) for timings in zip(*rounds, strict=True)]
    print(f"median of {runs} runs     wall             CPU              longest stall")
    for name, (wall, cpu, stall) in zip(["command line", "page, zip", "page, folder"], medians, strict=True):
        costs = f"{wall:5.2f} s {wall / medians[0].wall:5.1f}x   {cpu:5.2f} s {cpu / medians[0].cpu:5.1f}x"
        print(f"{name:19} {costs}   {stall * 1000:4.0f} ms")


def time_command(case: Path) -> Timing:
    command = [driver.TAPMEND, "repair", "suite", "--old", "old", "--new", "new"]
    before, start = os.times(), time.perf_counter()
    assert subprocess.run(command, cwd=case, stdout=subprocess.DEVNULL, check=False).returncode in (0, 1)
    after, wall = os.times(), time.perf_counter() - start
    return Timing(wall, after.children_user + after.children_system - before.children_user - before.children_system)


def time_page(browser: Browser, address: str, path: Path) -> Timing:
    """On a first visit, once the page has loaded. The CPU time is that of all Chromium's processes."""
    devtools = browser.new_browser_cdp_session()

    def cpu_by_process() -> dict[int, float]:
        processes = devtools.send("SystemInfo.getProcessInfo")["processInfo"]
        return {process["id"]: process["cpuTime"] for process in processes}

    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address, wait_until="networkidle")
        page.evaluate(STOPWATCH)
        before = cpu_by_process()
        driver.drop(page, path)
        wall, stall = page.evaluate("window.measured")
        cpu = sum(seconds - before.get(process, 0) for process, seconds in cpu_by_process().items())
        driver.wait_for_review(page)
        return Timing(wall, cpu, stall)


if __name__ == "__main__":
    sys.exit(main())
