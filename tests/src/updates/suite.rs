//! The Robot Framework suite: a file of tests and a resource file for each feature, and one resource that all share.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;

use super::app::{App, Layout, Look, PACKAGE, Style, full_id, snake_case};
use super::route::{Scenario, destination, follow};

const COMMON_KEYWORDS: &str = "\
Start The App
    Open Application    http://127.0.0.1:4723    platformName=Android    automationName=UiAutomator2
    ...    appPackage=PACKAGE    appActivity=.MainActivity

Wait And Click
    [Arguments]    ${locator}
    Wait Until Element Is Visible    ${locator}    timeout=10s
    Click Element    ${locator}
";

/// Each file's path and text.
pub fn files(app: &App, scenarios: &[Scenario], random: &mut Rng) -> Vec<(String, String)> {
    let mut author = Author { app, random, written: HashMap::new(), variables: BTreeMap::new() };
    let mut tests = vec![String::new(); app.features.len()];
    for scenario in scenarios {
        tests[scenario.feature] += &author.test(scenario);
    }
    let mut files = Vec::new();
    for (index, (feature, tests)) in
        app.features.iter().zip(tests).enumerate().filter(|(_, (_, tests))| !tests.is_empty())
    {
        let name = snake_case(&feature.name);
        let way_in = author.steps(&follow(app, &feature.way_in).controls);
        let list = &app.pages[destination(app, feature.way_in[feature.way_in.len() - 1])].title;
        let resource = format!(
            "*** Settings ***\nResource    common.resource\n\n{}*** Keywords ***\nGo To {list}\n{way_in}    Wait Until Page Contains    {list}\n",
            author.variable_section(Some(index)),
        );
        let settings = format!(
            "Resource         ../resources/{name}.resource\nTest Setup       Start The App\nTest Teardown    Close Application"
        );
        files.push((format!("resources/{name}.resource"), resource));
        files.push((
            format!("tests/{name}.robot"),
            format!("*** Settings ***\n{settings}\n\n*** Test Cases ***\n{tests}"),
        ));
    }
    let (variables, keywords) = (author.variable_section(None), COMMON_KEYWORDS.replace("PACKAGE", PACKAGE));
    let common = format!("*** Settings ***\nLibrary    AppiumLibrary\n\n{variables}*** Keywords ***\n{keywords}");
    files.push(("resources/common.resource".to_owned(), common));
    files.into_iter().map(|(path, text)| (path, as_saved(text, random))).collect()
}

/// As editors leave files.
fn as_saved(text: String, random: &mut Rng) -> String {
    match random.usize(..8) {
        0 => text.replace('\n', "\r\n"),
        1 => text.replace("    ", "\t"),
        2 => format!("\u{feff}{text}"),
        3..6 => text.trim_end().to_owned(),
        _ => text,
    }
}

struct Author<'a> {
    app: &'a App,
    random: &'a mut Rng,
    /// How each control is referred to: by a variable or by its locator.
    written: HashMap<usize, String>,
    /// The variables of each feature's resource file, and of the common one.
    variables: BTreeMap<Option<usize>, Vec<(String, String)>>,
}

impl Author<'_> {
    fn test(&mut self, scenario: &Scenario) -> String {
        let app = self.app;
        let way_in = &app.features[scenario.feature].way_in;
        let list = &app.pages[destination(app, way_in[way_in.len() - 1])].title;
        let mut text = format!("{}\n", scenario.name);
        if self.random.usize(..4) == 0 {
            text += "    [Tags]    smoke    # runs on every build\n";
        }
        text += &format!("    Go To {list}\n");
        for (nth, &intent) in scenario.intents.iter().enumerate().skip(way_in.len()) {
            text += &self.steps(&follow(app, &[intent]).controls);
            if nth + 1 == scenario.intents.len() || self.random.usize(..5) == 0 {
                text += &self.check(intent);
            }
        }
        text + "\n"
    }

    fn steps(&mut self, controls: &[usize]) -> String {
        controls.iter().map(|&control| self.step(control)).collect()
    }

    fn step(&mut self, index: usize) -> String {
        let control = &self.app.controls[index];
        if control.look == Look::BackKey {
            return "    Go Back\n".to_owned();
        }
        if control.style == Style::ClickText {
            return format!("    Click Text    {}\n", control.caption);
        }
        let target = self.reference(index);
        let action = match control.look {
            Look::Input => format!("    Input Text    {target}    {}\n", control.sample()),
            _ => format!("    Click Element    {target}\n"),
        };
        match self.random.usize(..10) {
            0 | 1 if control.look != Look::Input => format!("    Wait And Click    {target}\n"),
            2 => format!("    Wait Until Element Is Visible    {target}\n{action}"),
            3 => format!("    Wait Until Page Contains Element    {target}    5s\n{action}"),
            _ => action,
        }
    }

    /// Of what using the control brings about.
    fn check(&mut self, index: usize) -> String {
        let (app, control) = (self.app, &self.app.controls[index]);
        let page = destination(app, index);
        if control.look == Look::Input {
            return format!("    Element Text Should Be    {}    {}\n", self.reference(index), control.sample());
        }
        match app.looking(page, Look::Label).next() {
            Some(label) => {
                format!("    Element Text Should Be    {}    {}\n", self.reference(label), app.controls[label].caption)
            }
            None if self.random.bool() => format!("    Wait Until Page Contains    {}\n", app.pages[page].title),
            None => format!("    Page Should Contain Text    {}\n", app.pages[page].title),
        }
    }

    fn reference(&mut self, index: usize) -> String {
        if !self.written.contains_key(&index) {
            let locator = locator(self.app, index);
            let reference = if self.random.usize(..5) == 0 { locator } else { self.variable(index, locator) };
            self.written.insert(index, reference);
        }
        self.written[&index].clone()
    }

    /// One variable serves every control in its file's reach that has the same locator.
    fn variable(&mut self, index: usize, locator: String) -> String {
        let (app, control) = (self.app, &self.app.controls[index]);
        let home = app.pages[control.page].feature.filter(|&feature| !app.features[feature].shares_variables);
        let variables = self.variables.entry(home).or_default();
        if let Some((name, _)) =
            variables.iter().find(|(_, known)| *known == locator && control.style != Style::Position)
        {
            return name.clone();
        }
        let owner = home.map_or("", |feature| &app.features[feature].name);
        let stem = snake_case(&format!("{owner} {}", control.caption)).to_uppercase();
        let numbered = |nth: usize| if nth == 1 { format!("${{{stem}_EL}}") } else { format!("${{{stem}_EL_{nth}}}") };
        let name =
            (1..).map(numbered).find(|name| variables.iter().all(|(taken, _)| taken != name)).expect("numbers last");
        variables.push((name.clone(), locator));
        name
    }

    fn variable_section(&self, home: Option<usize>) -> String {
        let lines =
            self.variables.get(&home).into_iter().flatten().map(|(name, value)| format!("{name:32}    {value}\n"));
        format!("*** Variables ***\n{}\n", lines.collect::<String>())
    }
}

fn locator(app: &App, index: usize) -> String {
    let control = &app.controls[index];
    let caption = &control.caption;
    let class = match control.look {
        Look::Button => "android.widget.Button",
        Look::Switch => "android.widget.Switch",
        _ => "android.widget.TextView",
    };
    match control.style {
        Style::ShortId if index.is_multiple_of(3) => control.id.clone(),
        Style::ShortId => format!("id={}", control.id),
        Style::FullId => format!("id={}", control.full_id()),
        Style::XPathId => format!("//*[@resource-id=\"{}\"]", control.full_id()),
        Style::Description => format!("accessibility_id={caption}"),
        Style::XPathText if index.is_multiple_of(2) => format!("xpath=//*[@text='{caption}']"),
        Style::XPathText | Style::ClickText => format!("//{class}[@text=\"{caption}\"]"),
        Style::SelectorText => format!("android=new UiSelector().text(\"{caption}\")"),
        Style::Position => {
            let position = 1 + app.looking(control.page, control.look).take_while(|&other| other != index).count();
            match (control.look, app.pages[control.page].layout) {
                (Look::Button, _) => format!("xpath=(//{class})[{position}]"),
                (_, Layout::Activity) => format!("//*[@resource-id=\"{}\"]/*[{position}]", full_id("sections")),
                _ => format!("//android.widget.ListView/android.widget.LinearLayout[{position}]"),
            }
        }
    }
}
