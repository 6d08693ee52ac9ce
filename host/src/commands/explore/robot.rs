//! Writes Robot tests that cover what was explored.

use std::fs;

use anyhow::{Context, Result};

use super::folder::Folder;
use crate::project::{Project, SuiteArguments};
use crate::sandbox::repairer::jobs::Options;

const FILE: &str = "tests.robot";

/// The repairer writes tests for whatever an update adds. Here the first screen alone stands for the old version.
pub fn write_tests(folder: &Folder, app: &str) -> Result<()> {
    let first =
        folder.first_dump.as_ref().context("no screen had a hierarchy, so there are no locators for --tests")?;
    let scratch = tempfile::tempdir()?;
    let (suite, opening) = (scratch.path().join(FILE), opening(app, folder.is_ios));
    fs::write(&suite, &opening)?;
    let suite = SuiteArguments { suite, root: Some(scratch.path().into()), variable: Vec::new() };
    let mut project = Project::open(Some(&suite), Some(&folder.path.join(first)), Some(&folder.path))?;
    let options = Options { accept_all: false, truncate: false, extend: true, max_path: 1, decisions: Vec::new() };
    let extended = project.ask(|repairer| repairer.repair(&options))?.files.pop();
    let tests = extended.map_or(Ok(opening), |file| String::from_utf8(file.content))?;
    folder.write(FILE, tests.replace("\nAdded screen ", "\nScreen ").replace("\nAdded control on ", "\nOn ").as_bytes())
}

fn opening(app: &str, is_ios: bool) -> String {
    let app: String = app.chars().filter(|c| c.is_alphanumeric() || "._-:/".contains(*c)).collect();
    let capabilities = match is_ios {
        true => "platformName=iOS    automationName=XCUITest    bundleId=${APP}",
        false => "platformName=Android    automationName=UiAutomator2    appPackage=${APP}",
    };
    format!(
        "*** Settings ***
Library           AppiumLibrary
Test Setup        Open App
Test Teardown     Close Application


*** Variables ***
${{APPIUM_URL}}    http://127.0.0.1:4723
${{APP}}           {app}


*** Keywords ***
Open App
    Open Application    ${{APPIUM_URL}}    {capabilities}
    ...    noReset=${{True}}    forceAppLaunch=${{True}}


*** Test Cases ***
The app opens
    Wait Until Page Contains Element    xpath=/*/*
"
    )
}
