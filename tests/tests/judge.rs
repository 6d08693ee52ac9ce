//! The judge of generated updates must itself tell good repairs from bad ones.

use std::fs;
use std::path::{Path, PathBuf};

use tapmend_tests::updates::{Change, Recipe, files_under, judge};

/// A copy of the case's suite with each line passed through `edit`.
fn edited(case: &Path, name: &str, edit: impl Fn(&str) -> String) -> PathBuf {
    for (path, text) in files_under(&case.join("suite")) {
        let copy = case.join(name).join(path);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, text.split_inclusive('\n').map(&edit).collect::<String>()).unwrap();
    }
    case.join(name)
}

#[test]
fn every_kind_of_change_breaks_a_test_and_no_edit_is_never_wrong() {
    for (seed, kind) in (0..).zip(Change::ORDINARY) {
        let case = tempfile::tempdir().unwrap();
        Recipe { tests: 12, updates: 4, kinds: &[kind], ..Recipe::small(seed) }.write(case.path()).unwrap();
        let untouched = judge(case.path(), &[case.path().join("suite")]).remove(0);
        let mut broken = untouched.with_verdict(if kind == Change::RemovedControl { "red" } else { "left" });
        assert!(broken.any(|(_, test)| test.cause == kind.name()), "{kind:?}: {untouched:#?}");
        assert_eq!(untouched.with_verdict("wrong").chain(untouched.with_verdict("right")).count(), 0, "{untouched:#?}");
        assert_eq!(untouched.actions.kept, 0);
    }
}

#[test]
fn a_true_repair_is_right_and_a_misleading_or_weakening_one_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let case = folder.path();
    Recipe { screens: 7, updates: 1, kinds: &[Change::RenamedId], ..Recipe::small(3) }.write(case).unwrap();
    let ids = |version: &str| -> Vec<String> {
        let dumps = files_under(&case.join(version)).into_values().collect::<String>();
        dumps.split(":id/").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
    };
    let (old, new) = (ids("old"), ids("new"));
    let suite = files_under(&case.join("suite")).into_values().collect::<String>();
    let lost = old.iter().find(|id| !new.contains(id)).unwrap();
    let repairs = new.iter().filter(|id| !old.contains(id) && !suite.contains(*id));
    let repairs: std::collections::BTreeSet<_> = repairs.collect();
    let mut suites: Vec<PathBuf> = repairs.iter().map(|id| edited(case, id, |line| line.replace(lost, id))).collect();
    suites.push(edited(case, "astray", |line| line.replace(lost, "toolbar")));
    suites.push(edited(case, "unchecked", |line| line.replace("Page Should Contain Text", "Log")));
    let mut judgements = judge(case, &suites);
    for harmful in judgements.split_off(repairs.len()) {
        assert!(harmful.with_verdict("wrong").count() > 0, "{harmful:#?}");
    }
    judgements.retain(|judged| judged.tests.values().all(|test| ["intact", "right"].contains(&test.verdict.as_str())));
    let [perfect] = judgements.as_slice() else { panic!("exactly one new id should mend the suite") };
    assert!(perfect.with_verdict("right").count() > 0);
    assert_eq!(perfect.actions.kept, perfect.actions.total);
    assert_eq!(perfect.connections.kept, perfect.connections.total);
}

#[test]
fn a_seed_always_gives_the_same_case() {
    let [first, second] = [(); 2].map(|()| {
        let case = tempfile::tempdir().unwrap();
        Recipe::small(5).write(case.path()).unwrap();
        files_under(case.path())
    });
    assert!(first == second);
}
