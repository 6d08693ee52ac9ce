//! The words of Robot's syntax, in each language that Robot Framework 7 is translated to.

use super::reference::normalize;

/// A line for each language, English first: its code, its name, its `SECTIONS` and `SETTINGS`, and its BDD prefixes.
const TABLE: &str = include_str!("languages.tsv");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Settings,
    Variables,
    Tests,
    Keywords,
    Comments,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Library,
    Resource,
    Variables,
    SuiteSetup,
    SuiteTeardown,
    TestSetup,
    TestTeardown,
    TestTemplate,
    Setup,
    Teardown,
    Template,
    Arguments,
    Return,
}

const SECTIONS: [Section; 6] =
    [Section::Settings, Section::Variables, Section::Tests, Section::Tests, Section::Keywords, Section::Comments];

/// Tasks have settings of their own, which mean what those of tests mean.
const SETTINGS: [Setting; 15] = {
    use Setting::*;
    [
        Library,
        Resource,
        Variables,
        SuiteSetup,
        SuiteTeardown,
        TestSetup,
        TestSetup,
        TestTeardown,
        TestTeardown,
        TestTemplate,
        TestTemplate,
        Setup,
        Teardown,
        Template,
        Arguments,
    ]
};

/// The lines of the table in use. English always is.
#[derive(Clone)]
pub(super) struct Languages(Vec<Vec<&'static str>>);

impl Default for Languages {
    fn default() -> Self {
        Self(table().take(1).collect())
    }
}

fn table() -> impl Iterator<Item = Vec<&'static str>> {
    TABLE.lines().map(|line| line.split('\t').collect())
}

impl Languages {
    /// By code or English name. Tells whether there is such a language.
    pub fn enable(&mut self, name: &str) -> bool {
        let key = |name: &str| normalize(name).replace('-', "");
        table().find(|language| language[..2].iter().any(|it| key(it) == key(name))).map(|it| self.add(it)).is_some()
    }

    fn add(&mut self, language: Vec<&'static str>) {
        if !self.0.iter().any(|known| known[0] == language[0]) {
            self.0.push(language);
        }
    }

    /// A translated header enables its language, since that may be chosen on Robot's command line.
    pub fn section(&mut self, header: &str) -> Option<Section> {
        let name = tidy(header.trim_matches(|c: char| c == '*' || c.is_whitespace()));
        let find = |language: &[&str]| {
            let is_named =
                |term: &&str| *term == name || (language[0] == "en" && term.strip_suffix('s') == Some(&name));
            language[2..].iter().zip(SECTIONS).find(|(term, _)| !term.is_empty() && is_named(term)).map(|it| it.1)
        };
        if let Some(section) = self.0.iter().find_map(|language| find(language)) {
            return Some(section);
        }
        table().filter(|language| find(language).is_some()).for_each(|language| self.add(language));
        self.0.iter().find_map(|language| find(language))
    }

    /// None for settings that do not bear on steps.
    pub fn setting(&self, name: &str) -> Option<Setting> {
        let name = tidy(name);
        let mut terms = self.0.iter().flat_map(|language| language[2 + SECTIONS.len()..].iter().zip(SETTINGS));
        let found = terms.find(|(term, _)| !term.is_empty() && **term == name).map(|it| it.1);
        found.or((name == "return").then_some(Setting::Return))
    }

    /// Given, When, Then and the like, in lower case.
    pub fn prefixes(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|language| language.last()).flat_map(|it| it.split(',')).filter(|it| !it.is_empty())
    }
}

fn tidy(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
