#!/usr/bin/env python3
"""Measures `tapmend detect` on real screenshots.

usage: detection.py speed SCREENS             against rapidocr on one core; cache, two cores, memory (Linux)
       detection.py text SCREENS [--peer]     characters read in Latin-script labels
       detection.py accuracy SCREENS SCORER   each method by kind of screen, as a Markdown table

SCREENS holds val.json, unseen.json and native/native.json in COCO format. SCORER is score_detection.py.
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
from rapidocr import RapidOCR

Json = dict[str, Any]

TAPMEND = Path(__file__).resolve().parents[2] / "target/release/tapmend"
METHODS = ["classical", "vtest", "learned", "fused"]
ROUNDS = 5


def main() -> None:
    screens = Path(sys.argv[2])
    match sys.argv[1]:
        case "speed":
            speed([image["path"] for image in load(screens / "native/native.json")])
        case "text":
            text(load(screens / "native/native.json"), with_peer="--peer" in sys.argv)
        case "accuracy":
            accuracy(screens, runpy.run_path(sys.argv[3])["score"])
        case _:
            sys.exit(__doc__)


def load(path: Path) -> list[Json]:
    coco = json.loads(path.read_text())
    labels = defaultdict(list)
    for label in coco["annotations"]:
        labels[label["image_id"]].append(label)
    return [
        image | {"path": str(path.parent / image["file_name"]), "annotations": labels[image["id"]]}
        for image in coco["images"]
    ]


def detect(files: list[str], *options: str) -> list[Json]:
    done = subprocess.run([TAPMEND, "detect", *files, *options, "--format", "json"], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)["screens"]


def peer() -> RapidOCR:
    cv2.setNumThreads(0)
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params=threads | {"Global.log_level": "error", "Global.use_cls": False})


def speed(files: list[str]) -> None:
    """CPU time from file to result. Ours includes starting the process and its models; the peer's does not."""

    def ours(files: list[str], *options: str) -> Json:
        start = time.monotonic()
        with subprocess.Popen([TAPMEND, "detect", *files, *options], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return {"cpu": usage.ru_utime + usage.ru_stime, "wall": time.monotonic() - start}

    detect(files[:1])
    engine = peer()
    engine(files[0])
    result: Json = {}
    for name, options in {"boxes": [], "text": ["--text"]}.items():
        mine, theirs = [], 0.0
        for turn in range(ROUNDS):
            mine.append(ours(files, "--jobs", "1", *options)["cpu"])
            start = time.process_time()
            for file in files[turn::ROUNDS]:
                engine(file, use_det=True, use_rec=name == "text")
            theirs += time.process_time() - start
        each = 1000 / len(files)
        result[name] = {"ms": median(mine) * each, "rapidocr_ms": theirs * each, "ratio": theirs / median(mine)}

    seen = detect(files * 2, "--jobs", "1", "--cache", "64")
    hit, miss = (median(s["detection_ms"] for s in seen if s["cached"] == cached) for cached in (True, False))
    result["cache"] = {"hit_ms": hit, "detection_ms": miss, "ratio": hit / miss}
    walls = [[ours(files * 3, "--jobs", jobs)["wall"] for jobs in "12"] for _ in range(ROUNDS)]
    result["two_cores"] = min(one for one, _ in walls) / min(two for _, two in walls)
    # A child of this process would inherit its peak, so GNU time does the measuring.
    timed = ["time", "-f", "%M", str(TAPMEND), "detect", *files, "--jobs", "1", "--text"]
    result["peak_mb"] = int(subprocess.run(timed, check=True, capture_output=True).stderr) * 1024 / 1e6
    print(json.dumps(json.loads(json.dumps(result), parse_float=lambda figure: round(float(figure), 3))))


def text(images: list[Json], with_peer: bool) -> None:
    """In each label's own box, and end to end. What is hidden or cut off on the screen counts as misread."""

    def in_own_boxes(image: Json, chosen: Callable[[Json], bool] = is_latin_label) -> list[Any]:
        boxes = [label["bbox"] for label in image["annotations"] if chosen(label)]
        options = ["--read=" + ",".join(str(round(length)) for length in box) for box in boxes]
        return [(read["box"], read["text"]) for read in detect([image["path"]], *options)[0]["read"]] if boxes else []

    ours = [
        [(element["box"], element.get("text")) for element in screen["elements"]]
        for screen in detect([image["path"] for image in images], "--text")
    ]
    result = {
        "given boxes": characters_read(images, list(map(in_own_boxes, images))),
        "end to end": characters_read(images, ours),
    }
    result["other scripts"] = Counter(
        "unread" if reading is None else "guessed" if reading else "blank"
        for image in images
        for _, reading in in_own_boxes(image, is_foreign_label)
    )
    if with_peer:
        engine = peer()
        pages = (engine(image["path"]) for image in images)
        lines = [[(cv2.boundingRect(box), text) for box, text in zip(p.boxes, p.txts, strict=True)] for p in pages]
        result["rapidocr"] = characters_read(images, lines)
    print(json.dumps(result))


def characters_read(images: list[Json], readings: list[list[Any]]) -> Json:
    """One less the edit distance per character, without regard to case and spaces, which apps restyle."""
    labels = total = errors = 0
    for image, found in zip(images, readings, strict=True):
        for label in filter(is_latin_label, image["annotations"]):
            wanted = caption(label)
            read = plain("".join(text or "" for box, text in found if mostly_overlap(box, label["bbox"])))
            labels, total, errors = labels + 1, total + len(wanted), errors + edits_to_find(wanted, read)
    return {"labels": labels, "characters": total, "read": round(1 - errors / total, 4)}


def plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def caption(label: Json) -> str:
    return plain(label["attributes"].get("text") or "") if label["attributes"]["role"] == "element" else ""


def is_foreign_label(label: Json) -> bool:
    return any("LATIN" not in unicodedata.name(letter, "") for letter in caption(label) if letter.isalpha())


def is_latin_label(label: Json) -> bool:
    return caption(label) != "" and not is_foreign_label(label)


def mostly_overlap(a: list[float], b: list[float]) -> bool:
    width, height = (max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    return width * height > min(a[2] * a[3], b[2] * b[3]) / 2


def edits_to_find(wanted: str, read: str) -> int:
    """The edit distance to the closest part of `read`, since a detected box may span several labels."""
    costs = [0] * (len(read) + 1)
    for row, letter in enumerate(wanted, 1):
        above, costs = costs, [row]
        for column, other in enumerate(read):
            costs.append(min(above[column] + (letter != other), above[column + 1] + 1, costs[-1] + 1))
    return min(costs)


def accuracy(screens: Path, score: Callable[[Json, Json], Json]) -> None:
    val, unseen = load(screens / "val.json"), load(screens / "unseen.json")

    def having(test: Callable[[Json], bool], least: int = 1) -> list[Json]:
        return [i for i in val + unseen if sum(test(label["attributes"]) for label in i["annotations"]) >= least]

    with tempfile.TemporaryDirectory() as folder:
        filmed = [through_camera(image, Path(folder)) for image in unseen]
        groups = {
            "`val.json`": val,
            "`unseen.json`": unseen,
            "dense (25 or more elements)": having(lambda label: label["role"] == "element", 25),
            "dark": [i for i in val + unseen if cv2.imread(i["path"], cv2.IMREAD_REDUCED_GRAYSCALE_8).mean() < 80],
            "over a picture": having(lambda label: label["source_class"] == "BackgroundImage"),
            "dialog, menu or drawer": having(
                lambda label: label["source_class"] in ("Modal", "Drawer", "outside_window")
            ),
            "`unseen.json`, simulated blur and glare": filmed,
        }
        files = [image["path"] for image in val + unseen + filmed]
        found = {method: {s["file"]: s["elements"] for s in detect(files, "--method", method)} for method in METHODS}
        print(json.dumps(tappability(unseen, found["fused"])))
    print(f"| screens | count | {' | '.join(METHODS)} | fused `tap_recall` |\n{'|---' * (len(METHODS) + 3)}|")
    for name, images in groups.items():
        coco = {"annotations": [a | {"image_id": image["path"]} for image in images for a in image["annotations"]]}
        scores = [score({i["path"]: [e["box"] for e in found[m][i["path"]]] for i in images}, coco) for m in METHODS]
        cells = " | ".join(f"{s['f1_0.5']:.3f} / {s['f1_0.75']:.3f}" for s in scores)
        print(f"| {name} | {len(images)} | {cells} | {scores[-1]['tap_recall']:.3f} |")


def tappability(images: list[Json], found: Json) -> Json:
    """For each labelled element that holds exactly one detection: is it said to be tappable, and is it?"""
    pairs = []
    for image in images:
        for label in image["annotations"]:
            facts = label["attributes"]
            held = [element for element in found[image["path"]] if mostly_overlap(element["box"], label["bbox"])]
            if facts["role"] == "element" and len(held) == 1:
                pairs.append((held[0]["tappable"], bool(facts["clickable"] or facts.get("in_clickable"))))
    said, true = np.array(pairs).T
    return {"tappable precision": round(true[said].mean(), 3), "tappable recall": round(said[true].mean(), 3)}


def through_camera(image: Json, folder: Path) -> Json:
    draw = np.random.default_rng(image["id"])
    pixels = cv2.GaussianBlur(cv2.imread(image["path"]), (0, 0), 1.2)
    glare = cv2.resize(draw.random((4, 3)) ** 3 * 90, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None]
    path = folder / f"{image['id']}.jpg"
    cv2.imwrite(str(path), (pixels * 0.7 + glare + draw.normal(10, 3, pixels.shape)).clip(0, 255).astype(np.uint8))
    return image | {"path": str(path)}


if __name__ == "__main__":
    main()
