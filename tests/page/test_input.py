"""The ways to hand files in, and what the page says about wrong ones."""

import shutil

import pytest
from driver import accept_all, drop, edits_in_page, edits_of_command, wait_for_review
from playwright.sync_api import expect

ROLES = ["Test suite", "Before the update", "After the update"]


def expect_roles(page, *paths):
    for role, path in zip(ROLES, paths, strict=True):
        expect(page.get_by_role("combobox", name=role)).to_have_value(path)


@pytest.mark.parametrize("way", ["drop the folder", "drop its parts", "pick the folder", "zip", "zip of its parts"])
def test_each_way_in_gives_the_command_lines_edits(page, notepad, tmp_path, way):
    expected = edits_of_command(notepad, "suite", tmp_path / "copy", "--accept", "all")
    (notepad / "suite" / "._notes.robot").write_bytes(b"\0\5\26\7")
    match way:
        case "drop the folder":
            drop(page, notepad)
        case "drop its parts":
            drop(page, *notepad.iterdir())
        case "pick the folder":
            page.get_by_label("Choose a folder").set_input_files(notepad)
        case "zip":
            archive = shutil.make_archive(tmp_path / "upload", "zip", tmp_path, "notepad")
            page.get_by_label("Choose files").set_input_files(archive)
        case "zip of its parts":
            drop(page, shutil.make_archive(tmp_path / "upload", "zip", notepad))
    accept_all(page)
    assert edits_in_page(page) == expected
    expect(page.get_by_role("img", name="Screenshot")).to_have_count(2)


def test_a_guess_from_version_numbers_is_shown_and_can_be_corrected(page, notepad):
    (notepad / "old").rename(notepad / "build 10")
    (notepad / "new").rename(notepad / "build 9")
    drop(page, notepad)
    expect_roles(page, "notepad/suite", "notepad/build 9", "notepad/build 10")
    page.get_by_role("button", name="Swap before and after").click()
    page.get_by_role("combobox", name="Test suite").select_option("notepad/suite/notes.robot")
    expect_roles(page, "notepad/suite/notes.robot", "notepad/build 10", "notepad/build 9")
    page.get_by_role("button", name="Find repairs").click()
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(3)


def test_folders_of_the_same_name_are_kept_apart(page, notepad, tmp_path):
    old, new = (shutil.copytree(notepad / version, tmp_path / version / "dumps") for version in ("old", "new"))
    drop(page, notepad / "suite", on=".role >> nth=0")
    expect(page.get_by_text("Add the app’s screens")).to_be_visible()
    expect(page.get_by_role("button", name="Find repairs")).to_be_disabled()
    drop(page, new, on=".role >> nth=2")
    expect_roles(page, "suite", "", "dumps")
    page.get_by_label("Folder for: before the update").set_input_files(old)
    expect_roles(page, "suite", "(2) dumps", "dumps")
    page.get_by_role("button", name="Find repairs").click()
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(3)


def test_a_pasted_script_and_two_dumps_are_repaired_with_wireframes(page, notepad):
    page.get_by_role("button", name="Paste text").click()
    script = '*** Test Cases ***\nAdd\n    Click Element    //*[@text="Add note"]\n'
    page.get_by_label("Test script").fill("*** Settings ***\nLibrary    AppiumLibrary\n\n" + script)
    page.get_by_label("Hierarchy dump before").fill((notepad / "old" / "list-menu.xml").read_text())
    page.get_by_label("Hierarchy dump after").fill((notepad / "new" / "list-menu.xml").read_text())
    page.get_by_role("button", name="Repair this script").click()
    expect(page.get_by_role("img", name="Wireframe").last).to_contain_text("Paste")
    expect(page.locator(".diff .added")).to_contain_text('"Add"')


def test_variables_settle_locators_chosen_at_run_time(page, notepad):
    resource = notepad / "suite" / "notepad.resource"
    resource.write_text(resource.read_text().replace("Menu    ${MENU_ADD}", "Menu    ${MENU_${ITEM}}"))
    drop(page, notepad)
    wait_for_review(page)
    expect(page.get_by_role("group", name="Locator changed")).to_have_count(0)
    page.get_by_role("button", name="Change files").click()
    page.get_by_text("Variables that the test run gets").click()
    page.get_by_label("Variables").fill("ITEM:ADD\n")
    page.get_by_role("button", name="Find repairs").click()
    expect(page.get_by_role("group", name="Locator changed")).to_have_count(1)


def test_a_screenshot_that_is_no_picture_gives_way_to_a_wireframe(page, notepad):
    for screenshot in (notepad / "new").glob("*.png"):
        screenshot.write_text("not a picture")
    drop(page, notepad)
    expect(page.get_by_role("img", name="Wireframe")).to_have_count(1)
    expect(page.get_by_role("img", name="Screenshot")).to_have_count(1)


def test_a_broken_file_is_named_with_its_line(page, notepad):
    trace = notepad / "old" / "delete.jsonl"
    trace.write_text(trace.read_text().replace('"kind": "key"', '"kind" "key"'))
    drop(page, notepad)
    expect(page.get_by_role("alert")).to_contain_text("notepad/old/delete.jsonl:3: ")


def test_wrong_files_are_refused_and_the_page_goes_on(page, tmp_path):
    (tmp_path / "broken.zip").write_text("not a zip")
    drop(page, tmp_path / "broken.zip")
    expect(page.get_by_role("alert")).to_contain_text("broken.zip: invalid Zip archive")
    (tmp_path / "empty").mkdir()
    drop(page, tmp_path / "empty")
    expect(page.get_by_role("alert")).to_contain_text("no files")
    (tmp_path / "holiday.png").write_text("")
    drop(page, tmp_path / "holiday.png")
    expect(page.get_by_role("alert")).to_contain_text("no test script, dump or trace")
    page.get_by_role("button", name="Try the example").click()
    wait_for_review(page)
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("way", ["drop", "pick"])
def test_a_file_that_has_gone_since_it_was_chosen_is_named(page, notepad, way):
    (notepad / "old").rename(notepad / "v1")
    (notepad / "new").rename(notepad / "v2")
    if way == "drop":
        drop(page, notepad)
    else:
        page.get_by_label("Choose a folder").set_input_files(notepad)
    expect_roles(page, "notepad/suite", "notepad/v1", "notepad/v2")
    (notepad / "suite" / "notes.robot").unlink()
    page.get_by_role("button", name="Find repairs").click()
    expect(page.get_by_role("alert")).to_contain_text("notepad/suite/notes.robot could not be read")
