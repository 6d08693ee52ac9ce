//! `repair`, `diff`, `check` and `model` as a user runs them, on a copy of the NotePad example.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tapmend_tests::{repository, tapmend};
use tempfile::TempDir;

const REPAIR: &str = "repair suite --old old --new new";

struct Example(TempDir);

impl Example {
    fn new() -> Self {
        let example = Self(tempfile::tempdir().unwrap());
        for folder in ["suite", "old", "new"] {
            fs::create_dir(example.path().join(folder)).unwrap();
            for file in fs::read_dir(repository().join("examples/notepad").join(folder)).unwrap().flatten() {
                fs::copy(file.path(), example.path().join(folder).join(file.file_name())).unwrap();
            }
        }
        example
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn run(&self, arguments: &str) -> Output {
        tapmend().args(arguments.split_whitespace()).current_dir(self.path()).output().unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        let output = self.run(&format!("{arguments} --format json"));
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
    }

    fn refusal(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }

    fn suite(&self, folder: &str) -> [String; 2] {
        ["notepad.resource", "notes.robot"].map(|file| fs::read_to_string(self.path().join(folder).join(file)).unwrap())
    }

    fn change(&self, file: &str, change: impl FnOnce(String) -> String) {
        let path = self.path().join(file);
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    }

    fn succeeds(&self, program: &str, arguments: &str) {
        let output = Command::new(program).args(arguments.split(' ')).current_dir(self.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    }
}

fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap_or("-").to_owned()).collect()
}

#[test]
fn the_example_gives_the_papers_three_results() {
    let example = Example::new();
    let [resource, tests] = example.suite("suite");
    let report = example.json(&format!("{REPAIR} --accept all --write"));
    assert_eq!(column(&report["findings"], "cause"), ["locator-changed", "steps-added", "element-gone"]);
    assert_eq!(column(&report["findings"], "confidence"), ["sure", "review", "-"]);
    assert_eq!(column(&report["tests"], "verdict"), ["repaired", "broken", "repaired"]);

    let yes =
        "    Wait Until Page Contains Element    id=android:id/button1\n    Click Element    id=android:id/button1\n";
    let delete = "    Choose From Menu    ${MENU_DELETE}\n";
    let repaired = [resource.replace("\"Add note\"", "\"Add\""), tests.replace(delete, &format!("{delete}{yes}"))];
    assert_eq!(example.suite("suite"), repaired);
    example.succeeds("robot", "--dryrun --output NONE --log NONE --report NONE suite");
    assert_eq!(column(&example.json(REPAIR)["findings"], "cause"), ["element-gone"]);
}

#[test]
fn nothing_changes_unless_asked_and_the_status_says_what_remains() {
    let example = Example::new();
    let before = example.suite("suite");
    let output = example.run(REPAIR);
    assert!(
        String::from_utf8(output.stdout)
            .unwrap()
            .contains(r#"+${MENU_ADD}         //android.widget.TextView[@text="Add"]"#)
    );
    assert_eq!((output.status.code(), example.suite("suite")), (Some(1), before));
    assert_eq!(example.run("repair suite --old old --new old").status.code(), Some(0));
}

#[test]
fn the_patch_and_the_copy_agree_on_a_suite_saved_by_windows() {
    let example = Example::new();
    for file in ["suite/notes.robot", "suite/notepad.resource"] {
        example.change(file, |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")));
    }
    let before = example.suite("suite");
    example.run(&format!("{REPAIR} --accept all --truncate --extend --output copy --patch repairs.patch"));
    assert_eq!(example.suite("suite"), before);
    example.succeeds("git", "apply repairs.patch");
    assert_eq!(example.suite("suite"), example.suite("copy"));
    assert!(
        example
            .suite("copy")
            .iter()
            .zip(&before)
            .all(|(now, was)| now != was && !now.replace("\r\n", "").contains('\n'))
    );
    example.succeeds("robot", "--dryrun --output NONE --log NONE --report NONE copy");
}

#[test]
fn writing_changes_all_files_or_none() {
    let example = Example::new();
    let (before, last) = (example.suite("suite"), example.path().join("suite/notes.robot"));
    let mut permissions = fs::metadata(&last).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&last, permissions).unwrap();
    assert!(example.refusal(&format!("{REPAIR} --accept all --write")).contains("notes.robot is read-only"));
    assert_eq!(example.suite("suite"), before);
    assert_eq!(fs::read_dir(example.path().join("suite")).unwrap().count(), 2);
}

#[test]
fn no_output_overwrites_an_input() {
    let example = Example::new();
    let before = example.suite("suite");
    assert!(example.refusal(&format!("{REPAIR} --output suite")).contains("would overwrite"));
    assert!(example.refusal(&format!("{REPAIR} --patch suite/notes.robot")).contains("one of the inputs"));
    assert!(example.refusal("model old --out suite/notes.robot").contains("cannot create"));
    assert_eq!(example.suite("suite"), before);
}

#[test]
fn bad_input_is_named_by_file_and_line_and_changes_nothing() {
    let example = Example::new();
    let before = example.suite("suite");
    example.change("old/delete.jsonl", |text| text.replacen("edit-note.xml", "typo.xml", 1));
    let message = example.refusal(&format!("{REPAIR} --write"));
    assert!(message.contains("delete.jsonl:3: typo.xml does not exist"), "{message}");
    assert_eq!(example.suite("suite"), before);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_root_is_not_followed() {
    let (example, outside) = (Example::new(), tempfile::tempdir().unwrap());
    let (link, real) = (example.path().join("suite/notepad.resource"), outside.path().join("notepad.resource"));
    fs::copy(&link, &real).unwrap();
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    assert!(example.refusal(&format!("{REPAIR} --write")).contains("leads out of"));
    assert!(fs::read_to_string(real).unwrap().contains("Add note"));
}

#[test]
fn a_decisions_file_beside_the_suite_is_read() {
    let example = Example::new();
    let finding = &example.json(REPAIR)["findings"][1];
    let decision = serde_json::json!({"decision": "accept", "key": finding["key"], "proposal": finding["proposal"]});
    let file = serde_json::json!({"format": "tapmend-decisions", "version": 1, "decisions": [decision]});
    fs::write(example.path().join("tapmend-decisions.json"), file.to_string()).unwrap();
    assert_eq!(column(&example.json(REPAIR)["findings"], "status"), ["applied", "applied", "unrepaired"]);
}

#[test]
fn saved_models_give_the_same_repairs_as_their_traces() {
    let example = Example::new();
    example.run("model old --out old.json");
    example.run("model new --out new.json");
    let from_models = example.json("repair suite --old old.json --new new.json");
    assert_eq!(column(&from_models["findings"], "diff"), column(&example.json(REPAIR)["findings"], "diff"));
}

#[test]
fn diff_names_what_was_added_removed_and_changed() {
    let example = Example::new();
    let text = String::from_utf8(example.run("diff old new").stdout).unwrap();
    for expected in [
        r#"changed TextView "Add note" (id title) → TextView "Add" (id title)"#,
        r#"removed TextView "Discard""#,
        r#"added screen "Delete this note?"#,
        r#"to "NotePad": tap "Yes""#,
    ] {
        assert!(text.contains(expected), "{expected} is not in:\n{text}");
    }
    let dump = fs::read_to_string(example.path().join("old/new-note-menu.xml")).unwrap();
    let matches = &example.json("diff old/new-note-menu.xml new/new-note-menu.xml")["matches"];
    assert_eq!(column(matches, "old").len(), dump.matches("bounds=").count());
    assert!(column(matches, "new").contains(&"-".to_owned()));
}

#[test]
fn check_fails_only_for_real_faults() {
    let example = Example::new();
    let status = |arguments: &str| example.run(&format!("check suite {arguments}")).status.code();
    example.change("suite/notes.robot", |text| {
        text + "\nOld\n    Click A Point    1    2\n    Click Element    ${LATER}\n"
    });
    assert_eq!(status("--evidence old"), Some(0));
    fs::write(example.path().join("requirements.txt"), "robotframework-appiumlibrary == 3.2.1  # pinned\n").unwrap();
    assert_eq!((status(""), status("--appium-library 2.1")), (Some(1), Some(0)));
    assert_eq!(example.json("check suite")["problems"][0]["kind"], "removed-keyword");
}

#[test]
fn flows_in_maestros_folder_are_found_and_new_ones_are_written() {
    let example = Example::new();
    let folder = example.path().join("app/.maestro");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("list.yaml"), "appId: app\n---\n- assertVisible:\n    id: note_list\n").unwrap();
    let repair = "repair app --old old --new new --extend";
    example.run(&format!("{repair} --patch new.patch --output copy"));
    example.succeeds("git", "apply --check new.patch");
    example.run(&format!("{repair} --write"));
    let count = |folder: &str| fs::read_dir(example.path().join(folder)).unwrap().count();
    assert!(count("app/.maestro") > 1);
    assert_eq!(count("app/.maestro"), count("copy/.maestro"));
    assert_eq!(example.run("check app --evidence new").status.code(), Some(0));
}

#[test]
fn check_lists_each_locator_where_it_is_defined() {
    let inventory = Example::new().json("check suite");
    let list = inventory["locators"].as_array().unwrap().iter().find(|entry| entry["value"] == "id=note_list").unwrap();
    assert_eq!((&list["file"], &list["line"]), (&"suite/notepad.resource".into(), &9.into()));
}

#[test]
fn the_reports_for_ci_say_what_the_terminal_says_and_keep_markup_as_text() {
    let example = Example::new();
    example.change("suite/notes.robot", |text| text.replace("Delete A Note", "Delete <a> & ``` \"Note\""));
    example.run(&format!("{REPAIR} --junit junit.xml --sarif found.sarif --markdown found.md"));
    let read = |name| fs::read_to_string(example.path().join(name)).unwrap();

    let count_failures =
        "import sys,xml.etree.ElementTree as E;sys.exit(len(E.parse('junit.xml').findall('*/failure')))";
    let failures = Command::new("python3").args(["-c", count_failures]).current_dir(example.path()).status().unwrap();
    assert_eq!(failures.code(), Some(3));
    let results = &read("found.sarif").parse::<Value>().unwrap()["runs"][0]["results"];
    assert_eq!(column(results, "level"), ["warning", "warning", "error"]);
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "suite/notepad.resource");
    assert!(read("found.md").contains("````diff\nsuite/notes.robot:27: "), "{}", read("found.md"));
}
