//! Works out from names alone which of the user's folders is the suite, and which the old and new evidence.

use std::collections::{BTreeMap, BTreeSet};

use tapmend_messages::Roles;

use crate::paths::{common, has_extension, is_within, lineage, name, parent};

const ROBOT_FILES: &[&str] = &["robot", "resource"];
const OTHER_SCRIPTS: &[&str] = &["yaml", "yml", "py", "java", "kt", "js", "ts"];
const DUMPS_AND_TRACES: &[&str] = &["xml", "uix", "jsonl"];
const OLD_WORDS: &[&str] = &["old", "before", "previous", "prev", "baseline"];
const NEW_WORDS: &[&str] = &["new", "after", "current", "latest", "updated"];

/// A menu of more is no help. The user can still hand in any folder for one role.
const MAX_CHOICES: usize = 300;
const MAX_CHOICE_DEPTH: usize = 4;
/// The files of a larger folder are offered only together.
const MAX_FILES_OFFERED: usize = 12;

/// Assigns the `files` of one drop to `roles`, and tells whether their names left no doubt about all three.
pub fn guess(files: &[&str], roles: &mut Roles) -> bool {
    let evidence: Vec<&str> = files.iter().copied().filter(|path| is_evidence(path)).collect();
    let named = named_versions(&evidence);
    let has_scripts = files.iter().any(|path| has_extension(path, ROBOT_FILES));
    match named {
        (None, None) => assign_unnamed(&evidence, has_scripts, roles),
        (old, new) => {
            roles.old = old.map(str::to_owned).or(roles.old.take());
            roles.new = new.map(str::to_owned).or(roles.new.take());
        }
    }
    let suite = suite(files, roles);
    roles.suite = suite.map(str::to_owned).or(roles.suite.take());
    matches!((suite, named), (Some(_), (Some(old), Some(new))) if parent(old) == parent(new))
}

/// The folders and files worth offering for a role, shallowest first where there are too many.
pub fn choices<'a>(files: impl Iterator<Item = &'a str> + Clone) -> BTreeMap<String, usize> {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    let mut direct: BTreeMap<&str, usize> = BTreeMap::new();
    for file in files.clone() {
        *direct.entry(parent(file)).or_default() += 1;
        for folder in lineage(file).take(MAX_CHOICE_DEPTH).filter(|folder| *folder != file) {
            *sizes.entry(folder).or_default() += 1;
        }
    }
    let single =
        files.filter(|file| is_usable(file) && direct[parent(file)] <= MAX_FILES_OFFERED).map(|file| (file, 1));
    let mut choices: Vec<_> = sizes.into_iter().chain(single).collect();
    choices.sort_by_key(|(path, _)| lineage(path).count());
    choices.into_iter().take(MAX_CHOICES).map(|(path, files)| (path.to_owned(), files)).collect()
}

pub fn is_usable(file: &str) -> bool {
    [ROBOT_FILES, OTHER_SCRIPTS, DUMPS_AND_TRACES, &["json"]].iter().any(|kinds| has_extension(file, kinds))
}

/// JSON counts only where it is plainly a model, DroidBot's or Maestro's, since suites keep variables in JSON too.
fn is_evidence(path: &str) -> bool {
    let is_recorded = has_extension(path, &["json"])
        && (name(parent(path)) == "screen-hierarchy"
            || words(name(path)).any(|word| ["model", "state", "commands"].contains(&word.as_str())));
    has_extension(path, DUMPS_AND_TRACES) || name(path) == "utg.js" || is_recorded
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase)
}

/// The folders or files whose names say "old" and "new".
fn named_versions<'a>(evidence: &[&'a str]) -> (Option<&'a str>, Option<&'a str>) {
    let mut places: Vec<&str> =
        evidence.iter().flat_map(|path| lineage(path)).collect::<BTreeSet<_>>().into_iter().collect();
    places.sort_by_key(|path| lineage(path).count());
    let named = |marks: &[&str]| -> Vec<&'a str> {
        places.iter().copied().filter(|path| words(name(path)).any(|word| marks.contains(&word.as_str()))).collect()
    };
    let (olds, news) = (named(OLD_WORDS), named(NEW_WORDS));
    // A dump of a screen called "new note" names no version, so a file counts only where there are just two.
    let is_version = |path: &&str| evidence.len() <= 2 || !evidence.contains(path);
    let new_in: BTreeMap<&str, &str> =
        news.iter().copied().filter(is_version).rev().map(|new| (parent(new), new)).collect();
    let mut pairs = olds.iter().copied().filter(is_version).filter_map(|old| Some((old, *new_in.get(parent(old))?)));
    match pairs.find(|(old, new)| old != new) {
        Some((old, new)) => (Some(old), Some(new)),
        None => {
            let holds_all = |path: &&str| evidence.iter().all(|file| is_within(file, path));
            let old = olds.into_iter().rfind(holds_all);
            (old, news.into_iter().rfind(holds_all).filter(|_| old.is_none()))
        }
    }
}

/// Two siblings are taken in the order of their names, so that `v1.9` comes before `v1.10`.
fn assign_unnamed(evidence: &[&str], beside_scripts: bool, roles: &mut Roles) {
    let Some(folder) = common(evidence) else { return };
    let depth = lineage(folder).count();
    let children: BTreeSet<&str> = evidence.iter().filter_map(|path| lineage(path).nth(depth)).collect();
    let mut children: Vec<&str> = children.into_iter().collect();
    children.sort_by(|left, right| natord::compare(left, right));
    let is_numbered = |path: &&str| name(path).contains(|letter: char| letter.is_ascii_digit());
    let are_folders = !children.iter().any(|child| evidence.contains(child));
    let are_versions = beside_scripts || (are_folders && children.iter().all(is_numbered));
    match children[..] {
        [old, new] if are_versions && (are_folders || evidence.len() == 2) => {
            (roles.old, roles.new) = (Some(old.to_owned()), Some(new.to_owned()));
        }
        // What comes second is the newer, as a user would hand them in.
        _ => {
            let earlier = roles.new.replace(folder.to_owned());
            roles.old = roles.old.take().or(earlier);
        }
    }
}

/// The widest folder of scripts that holds no evidence.
fn suite<'a>(files: &[&'a str], roles: &Roles) -> Option<&'a str> {
    let versions: Vec<&str> = [&roles.old, &roles.new].into_iter().flatten().map(String::as_str).collect();
    let of_kind = |kinds: &[&str]| -> Vec<&'a str> {
        files.iter().copied().filter(|path| has_extension(path, kinds) && !is_evidence(path)).collect()
    };
    let mut scripts = of_kind(ROBOT_FILES);
    if scripts.is_empty() {
        scripts = of_kind(OTHER_SCRIPTS);
        scripts.retain(|script| !versions.iter().any(|version| is_within(script, version)));
    }
    let narrowest = common(&scripts)?;
    let widest = lineage(narrowest).find(|folder| !versions.iter().any(|version| is_within(version, folder)));
    Some(widest.unwrap_or(narrowest))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The suite, old and new roles after each drop in turn, and whether the last one settled them.
    fn after(drops: &[&str]) -> ([String; 3], bool) {
        let mut roles = Roles::default();
        let mut settled = false;
        for files in drops {
            settled = guess(&files.split_whitespace().collect::<Vec<_>>(), &mut roles);
        }
        ([roles.suite, roles.old, roles.new].map(Option::unwrap_or_default), settled)
    }

    #[test]
    fn folders_named_old_and_new_settle_everything() {
        let (roles, settled) = after(&["p/qa/tests/a.robot p/qa/data.yaml p/runs/Before/1.xml p/runs/after_fix/1.xml"]);
        assert_eq!(roles, ["p/qa", "p/runs/Before", "p/runs/after_fix"]);
        assert!(settled);
    }

    #[test]
    fn scripts_beside_the_evidence_are_the_suite() {
        assert_eq!(after(&["p/a.robot p/old.xml p/new.xml"]).0, ["p/a.robot", "p/old.xml", "p/new.xml"]);
        assert_eq!(after(&["p/a.robot p/b.resource p/old/a.xml p/new/a.xml"]).0, ["p", "p/old", "p/new"]);
    }

    #[test]
    fn version_numbers_are_ordered_as_numbers_and_left_to_confirm() {
        let (roles, settled) = after(&["p/tests/a.robot p/v1.10/a.xml p/v1.9/a.xml"]);
        assert_eq!(roles, ["p/tests", "p/v1.9", "p/v1.10"]);
        assert!(!settled);
    }

    #[test]
    fn a_screen_called_new_is_no_version() {
        let files = "p/t/a.robot p/1/new_note.xml p/1/old_notes.xml p/2/new_note.xml p/2/old_notes.xml";
        assert_eq!(after(&[files]).0, ["p/t", "p/1", "p/2"]);
    }

    #[test]
    fn a_project_called_new_is_no_version() {
        assert_eq!(after(&["new-app/t/a.robot new-app/old/a.xml new-app/new/a.xml"]).0[2], "new-app/new");
    }

    #[test]
    fn separate_drops_fill_the_roles_in_turn() {
        let (roles, settled) = after(&["march/a.xml march/b.xml", "tests/a.robot", "april/a.xml april/b.xml"]);
        assert_eq!(roles, ["tests", "march", "april"]);
        assert!(!settled);
        assert_eq!(after(&["new/a.xml new/b.xml", "old/a.xml old/b.xml"]).0, ["", "old", "new"]);
    }

    #[test]
    fn maestro_flows_and_debug_output_are_told_apart() {
        let files = "p/.maestro/a.yaml p/.maestro/b.yaml p/old/commands-(a).json p/new/a/screen-hierarchy/step-1.json";
        assert_eq!(after(&[files]).0, ["p/.maestro", "p/old", "p/new"]);
    }

    #[test]
    fn droidbot_output_is_not_a_suite() {
        assert_eq!(after(&["out/utg.js out/lib/view.js out/states/state_1.json"]).0, ["", "", "out"]);
    }

    #[test]
    fn files_of_a_large_folder_are_offered_only_together() {
        let dumps: Vec<String> = (0..50).map(|index| format!("p/old/{index}.xml")).collect();
        let choices = choices(dumps.iter().map(String::as_str).chain(["p/a.robot", "p/logo.png"]));
        assert_eq!(Vec::from_iter(choices), [("p".into(), 52), ("p/a.robot".into(), 1), ("p/old".into(), 50)]);
    }
}
