//! A suite held in memory.

use std::collections::BTreeMap;

use tapmend_script::{Loader, Step, Suite, TargetId};
use tapmend_types::files::{Edit, Fault};
use tapmend_types::jobs::Variable;
use tapmend_ui::Locator;

#[derive(Clone, Debug, Default)]
pub struct Files {
    pub texts: BTreeMap<String, String>,
    pub variables: Vec<Variable>,
}

pub fn files(texts: &[(&str, &str)]) -> Files {
    Files { texts: texts.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect(), ..Files::default() }
}

pub fn script(text: &str) -> Files {
    files(&[("suite.robot", text)])
}

/// A script whose one test starts with `body`. Other sections may follow it.
pub fn test(body: &str) -> Files {
    script(&format!("*** Test Cases ***\nTest{body}"))
}

impl Files {
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push(Variable { name: name.into(), value: value.into() });
        self
    }

    pub fn try_read(&self) -> Result<Suite, Fault> {
        let mut loader = Loader::new(self.texts.keys().cloned().collect(), self.variables.clone());
        loop {
            let wanted = loader.wanted();
            if wanted.is_empty() {
                return loader.finish();
            }
            for path in wanted {
                let content = self.texts.get(&path).map(|text| text.clone().into_bytes());
                loader.add(path, content)?;
            }
        }
    }

    pub fn read(&self) -> Suite {
        self.try_read().expect("the suite is valid")
    }

    /// The steps of all tests in words. `?` marks an optional step and `!` a pinned one.
    pub fn steps(&self) -> Vec<String> {
        let suite = self.read();
        suite.tests.iter().flat_map(|test| &test.steps).map(|step| describe(&suite, step)).collect()
    }

    pub fn notices(&self) -> Vec<String> {
        let line = |place: &tapmend_types::files::Place| format!("{}:{}: ", place.path, place.line);
        self.read().notices.iter().map(|it| it.place.as_ref().map(line).unwrap_or_default() + &it.message).collect()
    }

    pub fn edited(&self, edits: &[Edit]) -> Self {
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|edit| (edit.start, edit.end));
        let mut edited = self.clone();
        for edit in edits.iter().rev() {
            let text = edited.texts.get_mut(&edit.path).expect("the edit is in a file of the suite");
            text.replace_range(edit.start as usize..edit.end as usize, &edit.text);
        }
        edited
    }

    /// The suite after each way of giving the target written `old` a new locator.
    /// Each is read again, to hold the rewrite to the effects it declared.
    pub fn rewritten(&self, old: &str, locator: &Locator) -> Vec<Self> {
        let suite = self.read();
        let target = TargetId(suite.targets.iter().position(|it| it.written == old).expect("there is such a target"));
        let steps = |suite: &Suite| suite.tests.iter().flat_map(|test| test.steps.clone()).collect::<Vec<_>>();
        let mut results = Vec::new();
        for rewrite in suite.rewrites(target, locator) {
            let edited = self.edited(&rewrite.edits);
            let after = edited.read();
            assert_eq!(steps(&suite).len(), steps(&after).len(), "{edited:?}");
            for (old, new) in steps(&suite).iter().zip(steps(&after)) {
                let is_reached = rewrite.only_through.is_none_or(|call| old.calls.contains(&call));
                let effect = rewrite.effects.iter().find(|(target, _)| is_reached && Some(*target) == old.target);
                let expected = effect.map(|it| &it.1).or(old.target.map(|it| &suite.targets[it.0].locator));
                assert_eq!(new.target.map(|it| &after.targets[it.0].locator), expected, "{edited:?}");
                assert_eq!(old.kind, new.kind);
            }
            results.push(edited);
        }
        results
    }

    /// For each way of rewriting, the lines that it changes as they then read.
    pub fn rewrites(&self, old: &str, new: &str) -> Vec<String> {
        let locator = Locator::parse(new).expect("the locator is valid");
        self.rewritten(old, &locator).iter().map(|after| self.changed_lines(after)).collect()
    }

    pub fn changed_lines(&self, after: &Self) -> String {
        let pairs = self.texts.values().zip(after.texts.values()).flat_map(|(old, new)| old.lines().zip(new.lines()));
        pairs.filter(|(old, new)| old != new).map(|(_, new)| new.trim()).collect::<Vec<_>>().join("\n")
    }

    pub fn text(&self) -> &str {
        &self.texts["suite.robot"]
    }
}

pub fn describe(suite: &Suite, step: &Step) -> String {
    let target = step.target.map_or(String::new(), |target| format!(" {}", suite.targets[target.0].written));
    format!("{}{}{:?}{target}", if step.optional { "?" } else { "" }, if step.pinned { "!" } else { "" }, step.kind)
}
