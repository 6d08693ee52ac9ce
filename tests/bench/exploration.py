#!/usr/bin/env python3
"""Counts the pages that each strategy of `tapmend explore` reaches in three real web apps, from pixels alone.

usage: exploration.py strategies APPS [ACTIONS]   guided, random and monkey, at equal actions and at equal time
       exploration.py detectors APPS [ACTIONS]    each detection method, and the frame cache, on the English app

APPS is a folder for the apps, which are fetched from npm. Pages are counted by a script that this server adds to
each document, so the count owes nothing to the product.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from typing import Any

TAPMEND = Path(__file__).resolve().parents[2] / "target/release/tapmend"
SEEDS = [1, 2, 3]
PROBE = """<script>{let last; setInterval(() => {
  const page = %s;
  if (page && page !== last) navigator.sendBeacon("/seen", last = page);
}, 50)}</script>"""


@dataclass
class App:
    package: str
    version: str
    start: str
    page: str
    """A JavaScript expression for the name of the page shown."""
    is_chinese: bool


APPS = [
    App("weui", "2.6.26", "dist/example/index.html", "location.hash.slice(1) || 'home'", True),
    App("jquery-weui", "1.2.1", "dist/demos/index.html", "location.pathname", True),
    App("framework7", "1.4.2", "kitchen-sink-ios/index.html", "window.mainView?.activePage?.name", False),
]


@dataclass
class Run:
    first_seen: dict[str, float] = field(default_factory=dict)
    report: dict[str, Any] = field(default_factory=dict)

    def pages(self, seconds: float = float("inf")) -> int:
        """Those reached within `seconds` of the first, which is not counted."""
        start = min(self.first_seen.values())
        return sum(seen - start <= seconds for seen in self.first_seen.values()) - 1


def main() -> None:
    folder, actions = Path(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else "40"
    for app in APPS:
        if not (folder / "node_modules" / app.package).is_dir():
            install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(folder)]
            subprocess.run([*install, f"{app.package}@{app.version}"], check=True)
    {"strategies": strategies, "detectors": detectors}[sys.argv[1]](folder, actions)


def strategies(folder: Path, actions: str) -> None:
    print("| App | Measure | guided | random | monkey |\n|---|---|---|---|---|")
    for app in APPS:
        guided, random, monkey = (
            for_each_seed(folder, app, [["--strategy", name, "--actions", actions]] * len(SEEDS))
            for name in ["guided", "random", "monkey"]
        )
        seconds = [min(one.report["seconds"], two.report["seconds"]) for one, two in zip(guided, random, strict=True)]
        timed = for_each_seed(folder, app, [["--strategy", "monkey", "--minutes", str(it / 60)] for it in seconds])
        rows: dict[str, list[list[int]]] = {
            f"pages in {actions} actions": [[run.pages() for run in runs] for runs in [guided, random, monkey]],
            f"pages in {mean(seconds):.0f} s": [
                list(map(Run.pages, runs, seconds)) for runs in [guided, random, timed]
            ],
            "actions, whole run": [[run.report["actions"] for run in runs] for runs in [guided, random, timed]],
        }
        for measure, cells in rows.items():
            print("|", " | ".join([app.package, measure, *(", ".join(map(str, it)) for it in cells)]), "|", flush=True)


def detectors(folder: Path, actions: str) -> None:
    print("| Detector | Pages | CPU seconds | Frames from the cache |\n|---|---|---|---|")
    for options in ["fused", "fused --cache 0", "learned", "vtest", "classical"]:
        arguments = ["--actions", actions, "--method", *options.split()]
        before = os.times().children_user
        runs = for_each_seed(folder, APPS[-1], [arguments] * len(SEEDS))
        pages, seconds = ", ".join(str(run.pages()) for run in runs), (os.times().children_user - before) / len(runs)
        cached = mean(run.report["cached_frames"] / run.report["frames"] for run in runs)
        print(f"| {options} | {pages} | {seconds:.1f} | {cached:.0%} |", flush=True)


def for_each_seed(folder: Path, app: App, options: list[list[str]]) -> list[Run]:
    """The seeds run side by side, so every strategy shares the cores alike."""
    with ThreadPoolExecutor(len(SEEDS)) as pool:
        return list(pool.map(lambda seed, own: explore(folder, app, ["--seed", str(seed), *own]), SEEDS, options))


def explore(folder: Path, app: App, options: list[str]) -> Run:
    run = Run()
    server = serve(folder / "node_modules" / app.package, app, run)
    device = f"web:http://127.0.0.1:{server.server_port}/{app.start}"
    command = [str(TAPMEND), "explore", "--device", device, "--block-outside-requests", "--pixels-only"]
    if app.is_chinese:
        rapidocr = find_spec("rapidocr")
        assert rapidocr and rapidocr.origin, "run scripts/setup.sh"
        command += ["--text-model", str(Path(rapidocr.origin).parent / "models/PP-OCRv6_rec_small.onnx")]
    out = tempfile.mkdtemp(prefix=f"{app.package}-", dir=folder)
    done = subprocess.run(
        [*command, "--replays", "0", "--out", out, "--format", "json", *options], capture_output=True, check=False
    )
    server.shutdown()
    assert done.returncode < 2, done.stderr.decode()
    run.report = json.loads(done.stdout)
    return run


def serve(root: Path, app: App, run: Run) -> ThreadingHTTPServer:
    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            # Framework7's demo names the folder that its library is built in, which npm ships as `dist`.
            self.directory = str(root)
            return super().translate_path(path.replace("/build/", "/dist/"))

        def do_GET(self) -> None:
            file = Path(self.translate_path(self.path))
            if file.suffix != ".html" or not file.is_file():
                return super().do_GET()
            self.reply(file.read_bytes().replace(b"</head>", (PROBE % app.page).encode() + b"</head>", 1))

        def do_POST(self) -> None:
            run.first_seen.setdefault(self.rfile.read(int(self.headers["Content-Length"])).decode(), time.monotonic())
            self.reply(b"")

        def reply(self, body: bytes) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


if __name__ == "__main__":
    main()
