//! Calls `judge.py`, which runs repaired suites on the true new app.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::repository;

#[derive(Debug, Deserialize)]
pub struct Judgement {
    pub tests: BTreeMap<String, TestVerdict>,
    /// TAP: old actions that are lost without repair.
    pub actions: Share,
    /// SCP: screens of both versions that the old tests cover.
    pub screens: Share,
    /// CCP: the same for connections.
    pub connections: Share,
}

#[derive(Debug, Deserialize)]
pub struct TestVerdict {
    /// `intact`, `right`, `left`, `wrong`, or `red` for a test that no repair could save and that still fails.
    pub verdict: String,
    /// The kind of change at which a test that is `left` or `wrong` stops or strays, and how.
    pub cause: String,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Share {
    pub kept: usize,
    /// What a perfect repair keeps. A removed control puts the rest of its tests out of reach.
    pub attainable: usize,
    pub total: usize,
}

/// Judges each repaired copy of the suite in `case`, which is also the tests' working directory.
pub fn judge(case: &Path, repaired: &[PathBuf]) -> Vec<Judgement> {
    let script = repository().join("tests/src/updates/judge.py");
    let output = Command::new("python3").arg("-B").arg(script).arg(case).args(repaired).output().expect("python3 runs");
    assert!(output.status.success(), "the judge failed: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("the judge prints JSON")
}

impl Judgement {
    pub fn with_verdict<'a>(&'a self, verdict: &'a str) -> impl Iterator<Item = (&'a String, &'a TestVerdict)> {
        self.tests.iter().filter(move |(_, test)| test.verdict == verdict)
    }
}
