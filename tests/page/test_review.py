"""Reviewing findings, and what the downloads hold."""

import itertools
import json
import shutil
import subprocess

from driver import accept_all, download, drop, edits_in_page, edits_of_command, repair, wait_for_review
from playwright.sync_api import expect

RENAMED, CONFIRMED, GONE = "Locator changed", "More steps needed", "Gone from the app"


def row(page, cause):
    return page.get_by_role("group", name=cause).get_by_role("option")


def detail(page):
    return page.get_by_role("article", name="Selected finding")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        wait_for_review(page)


def target(page, text):
    """The innermost clickable element with this text on the new screen."""
    return detail(page).locator(".target").filter(has_text=f'"{text}"').last


def test_example_shows_its_three_findings_with_screenshots(example):
    for cause in (RENAMED, CONFIRMED, GONE):
        expect(row(example, cause)).to_have_count(1)
    expect(row(example, GONE)).to_contain_text("no repair")
    row(example, RENAMED).click()
    expect(detail(example).get_by_role("img", name="Screenshot")).to_have_count(2)
    expect(detail(example).locator(".mark:not(.runner-up)")).to_have_count(2)
    expect(detail(example).locator(".diff .removed")).to_contain_text('[@text="Add note"]')
    expect(detail(example).locator(".diff .added")).to_contain_text('[@text="Add"]')
    expect(detail(example).get_by_role("button", name="Add A Note And Save It")).to_be_visible()


def test_example_edits_are_the_command_lines(example, notepad, tmp_path):
    assert edits_in_page(example) == edits_of_command(notepad, "suite", tmp_path / "sure")
    accept_all(example)
    patch, files = edits_in_page(example)
    assert len(files) == 2
    assert (patch, files) == edits_of_command(notepad, "suite", tmp_path / "all", "--accept", "all")


def test_patch_applies_with_git_and_gives_the_zipped_files(page, notepad, tmp_path):
    script = notepad / "suite" / "notes.robot"
    script.write_bytes(b"\xef\xbb\xbf" + script.read_bytes().replace(b"\n", b"\r\n").rstrip())
    drop(page, notepad)
    accept_all(page)
    _, files = edits_in_page(page)
    # The dropped folder need not be the top of its repository.
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    subprocess.run(["git", "apply", download(page, "Download patch")], cwd=notepad, check=True)
    assert sorted(files) == ["suite/notepad.resource", "suite/notes.robot"]
    assert {name: (notepad / name).read_bytes() for name in files} == files


def test_clicking_the_right_element_corrects_a_match_for_the_command_line_too(example, notepad, tmp_path):
    row(example, RENAMED).click()
    target(example, "Paste").click()
    expect(detail(example).locator(".diff .added").first).to_contain_text("Paste")
    edits = edits_in_page(example)
    assert b"Paste" in edits[0]
    shutil.copy(download(example, "Download decisions"), notepad / "suite")
    assert edits == edits_of_command(notepad, "suite", tmp_path / "decided")


def test_review_works_from_the_keyboard(example):
    press(example, "k", "k", "r")
    expect(row(example, RENAMED)).to_contain_text("rejected")
    assert b'"Add"]' not in edits_in_page(example)[0]
    press(example, "a", "j", "a")
    expect(row(example, CONFIRMED)).to_have_attribute("aria-selected", "true")
    assert len(edits_in_page(example)[1]) == 2

    press(example, "k", "c")
    expect(example.locator(".candidates [aria-current]")).to_be_focused()
    press(example, "ArrowDown")
    expect(example.locator(".candidates :focus")).to_contain_text("Paste")
    expect(detail(example).locator(".pointed")).to_contain_text("Paste")
    press(example, "Enter")
    expect(detail(example).locator(".proposal")).to_contain_text("Paste")
    press(example, "u")
    expect(detail(example).locator(".proposal")).not_to_contain_text("Paste")


def test_saved_decisions_apply_until_they_no_longer_fit(page, notepad):
    key = next(finding["key"] for finding in repair(notepad, "suite")["findings"] if "Add" in finding["proposal"])
    decisions = [
        {"decision": "reject", "key": key},
        {"decision": "pair", "old": "a screen long gone", "new": "another"},
    ]
    saved = {"format": "tapmend-decisions", "version": 1, "decisions": decisions}
    (notepad / "tapmend-decisions.json").write_text(json.dumps(saved))
    drop(page, notepad)
    expect(row(page, RENAMED)).to_contain_text("rejected")
    expect(page.locator(".notes")).to_contain_text("a screen long gone")
    press(page, "2")
    expect(page.locator(".node").first).to_be_visible()
    assert json.loads(download(page, "Download decisions").read_text()) == saved


def test_decisions_are_not_discarded_unasked(example):
    press(example, "k", "k", "r")
    example.get_by_role("button", name="Change files").click()
    example.once("dialog", lambda question: question.dismiss())
    example.get_by_role("button", name="Start over").click()
    example.get_by_role("button", name="Back to the review").click()
    expect(row(example, RENAMED)).to_contain_text("rejected")


def test_map_shows_changes_and_a_tests_route(example):
    example.get_by_role("button", name="Tests").click()
    example.get_by_role("row", name="Delete A Note").get_by_role("button").click()
    expect(example.locator(".node.on-route").first).to_be_visible()
    expect(example.locator(".node.good")).to_have_count(2)
    expect(example.locator(".node.good.on-route")).to_have_count(1)
    example.get_by_role("button", name="Before").click()
    expect(example.locator(".node.good.on-route")).to_have_count(0)
    boxes = [node.bounding_box() for node in example.locator(".node").all()]
    for one, other in itertools.combinations(boxes, 2):
        assert abs(one["x"] - other["x"]) >= one["width"] or abs(one["y"] - other["y"]) >= one["height"]


def test_screens_are_split_and_paired_on_the_map(example):
    press(example, "2")
    example.locator(".node.doubt").first.click()
    screens = example.locator(".node").count()
    example.get_by_role("button", name="Split them").click()
    expect(example.locator(".node")).to_have_count(screens + 1)
    partners = example.get_by_label("Same screen before the update")
    partners.select_option(label=partners.get_by_role("option", name="(removed)").text_content())
    example.get_by_role("button", name="Pair them").click()
    expect(example.locator(".node")).to_have_count(screens)
    saved = json.loads(download(example, "Download decisions").read_text())
    assert [decision["decision"] for decision in saved["decisions"]] == ["pair"]


def test_theme_follows_the_system_until_one_is_chosen(page):
    body = page.locator("body")
    expect(body).to_have_css("background-color", "rgb(246, 247, 248)")
    page.emulate_media(color_scheme="dark")
    page.reload()
    expect(body).to_have_css("background-color", "rgb(16, 19, 21)")
    page.get_by_role("button", name="Use the light theme").click()
    page.reload()
    expect(body).to_have_css("background-color", "rgb(246, 247, 248)")


def test_every_control_has_a_name(example):
    devtools = example.context.new_cdp_session(example)
    roles = {"button", "checkbox", "combobox", "listbox", "searchbox", "textbox", "image"}

    def check():
        nodes = [node for node in devtools.send("Accessibility.getFullAXTree")["nodes"] if not node["ignored"]]
        controls = [node for node in nodes if node["role"]["value"] in roles]
        assert controls and all(control["name"]["value"] for control in controls)

    for key in "1234":
        press(example, key)
        check()
    example.get_by_role("button", name="Change files").click()
    expect(example.get_by_role("button", name="Find repairs")).to_be_visible()
    check()


def test_a_large_map_shows_a_route_on_its_own(page, notepad):
    for number in range(50):
        controls = "".join(
            f'<node class="android.widget.Button" resource-id="{"abcdefghij"[number % 10] * (3 + number // 10)}_{name}"'
            f' package="com.example.notepad" clickable="true" bounds="[0,{row}00][720,{row}90]"/>'
            for row, name in enumerate(["open", "close", "help"], 1)
        )
        (notepad / "new" / f"extra-{number}.xml").write_text(f"<hierarchy>{controls}</hierarchy>")
    drop(page, notepad)
    page.get_by_role("button", name="Map", exact=True).click()
    expect(page.locator(".node").nth(41)).to_be_attached()
    page.get_by_label("Route of test").select_option(label="Delete A Note")
    expect(page.locator(".node:not(.on-route)")).to_have_count(0)
    expect(page.locator(".node").get_by_role("img", name="Screenshot")).to_have_count(4)
