//! Repair's promises, held through the binary on seeded generated updates.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tapmend_tests::updates::{Change, Judgement, Recipe, files_under, judge, repair};
use tempfile::TempDir;

const SEEDS: std::ops::Range<u64> = 0..6;
const NONE: [&Value; 0] = [];

fn written(recipe: Recipe) -> TempDir {
    let case = tempfile::tempdir().unwrap();
    recipe.write(case.path()).unwrap();
    case
}

/// Repairs the folder `suite` of the case into its folder `output`, and gives the report.
fn repair_into(case: &Path, suite: &str, accept: &str, output: &str) -> Value {
    let ended =
        repair(case, suite).args(["--accept", accept, "--output", output, "--format", "json"]).output().unwrap();
    assert!(matches!(ended.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&ended.stderr));
    serde_json::from_slice(&ended.stdout).unwrap()
}

fn repair_and_judge(case: &Path, accept: &str) -> (Value, Judgement) {
    let report = repair_into(case, "suite", accept, "repaired");
    (report, judge(case, &[case.join("repaired")]).remove(0))
}

fn with_status<'a>(report: &'a Value, status: &str) -> Vec<&'a Value> {
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] == status).collect()
}

fn assert_none_wrong(judgement: &Judgement, seed: u64) {
    let tests: Vec<_> = judgement.with_verdict("wrong").collect();
    assert!(tests.is_empty(), "seed {seed}: {tests:#?}");
}

#[test]
fn no_repair_is_wrong_by_default() {
    let mut right = 0;
    for seed in SEEDS {
        let (_, judgement) = repair_and_judge(written(Recipe::small(seed)).path(), "sure");
        assert_none_wrong(&judgement, seed);
        right += judgement.with_verdict("right").count();
    }
    assert!(right >= SEEDS.count(), "only {right} tests were repaired");
}

#[test]
fn a_test_whose_control_is_gone_stays_red() {
    for seed in SEEDS {
        let case = written(Recipe { kinds: &[Change::RemovedControl], updates: 5, ..Recipe::small(seed) });
        // A locator that counts rows may rightly be repaired, since a removed row shifts the others.
        let (report, judgement) = repair_and_judge(case.path(), "sure");
        assert_none_wrong(&judgement, seed);
        assert!(judgement.with_verdict("red").count() > 0, "seed {seed}");
        assert!(report["tests"].as_array().unwrap().iter().any(|test| test["verdict"] != "intact"), "seed {seed}");
    }
}

#[test]
fn an_unchanged_app_needs_no_repair() {
    for seed in SEEDS {
        let case = written(Recipe { updates: 0, ..Recipe::small(seed) });
        assert_eq!(
            repair_into(case.path(), "suite", "all", "repaired")["findings"],
            Value::Array(vec![]),
            "seed {seed}"
        );
        assert!(files_under(&case.path().join("repaired")) == files_under(&case.path().join("suite")));
    }
}

#[test]
fn bytes_outside_the_reported_edits_stay_as_they_were() {
    for seed in SEEDS {
        let case = written(Recipe::small(seed));
        let original = files_under(&case.path().join("suite"));
        let report = repair_into(case.path(), "suite", "all", "repaired");
        let applied = with_status(&report, "applied").into_iter();
        let edits: BTreeSet<_> =
            applied.flat_map(|finding| finding["edits"].as_array().unwrap()).map(read_edit).collect();
        assert!(!edits.is_empty(), "seed {seed}");
        let mut expected = original.clone();
        for (file, start, end, text) in edits.into_iter().rev() {
            let content = expected.get_mut(file).unwrap();
            let replaced = &content[start..end];
            assert!(!replaced.contains("Should") && !replaced.contains("***"), "seed {seed}: replaced {replaced:?}");
            content.replace_range(start..end, text);
        }
        for (file, content) in files_under(&case.path().join("repaired")) {
            assert_eq!(expected.remove(&file).as_ref(), Some(&content), "seed {seed}");
            let carriage_returns = if original[&file].contains('\r') { content.matches('\n').count() } else { 0 };
            assert_eq!(content.matches("\r\n").count(), carriage_returns, "seed {seed}: {file:?} mixes line endings");
        }
        assert!(expected.is_empty() && files_under(&case.path().join("suite")) == original);
    }
}

fn read_edit(edit: &Value) -> (&Path, usize, usize, &str) {
    let offset = |key: &str| edit[key].as_u64().unwrap() as usize;
    let file = Path::new(edit["file"].as_str().unwrap()).strip_prefix("suite").unwrap();
    (file, offset("start"), offset("end"), edit["text"].as_str().unwrap())
}

#[test]
fn a_second_repair_changes_nothing() {
    for seed in SEEDS {
        for accept in ["sure", "all"] {
            let case = written(Recipe::small(seed));
            let first = repair_into(case.path(), "suite", accept, "once");
            assert_ne!(with_status(&first, "applied"), NONE, "seed {seed}, {accept}");
            let second = repair_into(case.path(), "once", accept, "twice");
            assert_eq!(with_status(&second, "applied"), NONE, "seed {seed}, {accept}");
            assert!(files_under(&case.path().join("once")) == files_under(&case.path().join("twice")));
        }
    }
}

#[test]
fn repaired_suites_pass_a_dry_run() {
    for seed in SEEDS {
        let case = written(Recipe::small(seed));
        let options = ["--accept", "all", "--truncate", "--extend", "--write"];
        let original = files_under(&case.path().join("suite"));
        repair(case.path(), "suite").args(options).output().unwrap();
        assert!(files_under(&case.path().join("suite")) != original, "seed {seed}");
        let arguments = "--dryrun --dotted --output NONE --log NONE --report NONE suite".split(' ');
        let ended = Command::new("robot").args(arguments).current_dir(case.path()).output().unwrap();
        // Robot reports a file that it cannot parse on standard error, and carries on.
        let said = [ended.stdout, ended.stderr.clone()].concat();
        assert!(ended.status.success() && ended.stderr.is_empty(), "seed {seed}: {}", String::from_utf8_lossy(&said));
    }
}

#[test]
fn hostile_text_gives_a_locator_that_finds_its_element_and_runs_no_code() {
    for seed in SEEDS.take(3) {
        let recipe = Recipe { kinds: &[Change::HostileText], screens: 50, tests: 64, updates: 12, seed };
        let case = written(recipe);
        let (report, judgement) = repair_and_judge(case.path(), "all");
        assert!(!case.path().join("canary").exists(), "seed {seed}: a caption was run as code");
        assert_none_wrong(&judgement, seed);
        // So odd a caption may not be recognised, but once it is, it must get a locator.
        assert!(
            with_status(&report, "unrepaired").iter().all(|finding| finding["cause"] == "element-gone"),
            "{report}"
        );
        assert!(with_status(&report, "applied").len() >= 9, "seed {seed}");
        assert!(judgement.with_verdict("right").count() > 0, "seed {seed}");
    }
}
