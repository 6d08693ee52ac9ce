//! Android's `UiSelector` and `UiScrollable` expressions, searched as UiAutomator searches them.

use regex_lite::Regex;

use super::Result;
use super::attributes::text_of;
use super::limits::{Budget, whole_regex};
use super::scanner::Scanner;
use super::shape::{Comparison, Shape};
use crate::Screen;

/// Statements separated by semicolons, each a chain of links.
pub struct UiSelectors(Vec<Vec<Link>>);

#[derive(Default)]
struct Link {
    /// Whether it searches below the parent of the link before it (`fromParent`), and not below that link.
    from_parent: bool,
    tests: Vec<(&'static str, Test)>,
    index: Option<usize>,
    instance: Option<usize>,
}

enum Test {
    Equals(String),
    /// In lower case: UiAutomator ignores case in `…Contains` and `…StartsWith`.
    Loosely(Comparison, String),
    Matches(Regex),
    Flag(bool),
    /// The element or one of its descendants has this value.
    Holds(String),
}

const STRING_METHODS: [(&str, &str); 5] = [
    ("text", "text"),
    ("description", "content-desc"),
    ("resourceId", "resource-id"),
    ("className", "class"),
    ("packageName", "package"),
];
const FLAGS: [&str; 8] =
    ["checkable", "checked", "clickable", "enabled", "focusable", "focused", "scrollable", "selected"];

impl UiSelectors {
    pub fn parse(text: &str) -> Result<(Self, Shape)> {
        let mut scanner = Scanner::new("UiSelector", text)?;
        let mut statements = Vec::new();
        while statements.is_empty() || (scanner.eat(";") && !scanner.rest().is_empty()) {
            scanner.eat("new ");
            let parse = if scanner.eat("UiScrollable") { scrollable } else { selector };
            statements.push(parse(&mut scanner)?);
        }
        scanner.finish(Self(statements))
    }

    pub fn find(&self, screen: &Screen) -> Result<Vec<usize>> {
        let budget = Budget::default();
        let mut found = Vec::new();
        for links in &self.0 {
            found.extend(Search { screen, links, budget: &budget }.all()?);
        }
        let mut is_listed = vec![false; screen.elements().len()];
        found.retain(|&element| !std::mem::replace(&mut is_listed[element], true));
        Ok(found)
    }
}

/// Appium reads `\"` as a quote and leaves every other backslash as it is, so no escape gives a backslash safely.
pub fn quote(text: &str) -> Option<String> {
    (!text.contains('\\') && !text.contains(char::is_control)).then(|| format!("\"{}\"", text.replace('"', "\\\"")))
}

/// The method that tests an attribute for equality.
pub fn method(attribute: &str) -> Option<&'static str> {
    STRING_METHODS.iter().find(|(_, known)| *known == attribute).map(|(method, _)| *method)
}

fn selector(scanner: &mut Scanner) -> Result<Vec<Link>> {
    scanner.eat("new ");
    let mut links = vec![Link::default()];
    // The constructor may be left out.
    let mut is_bare = !scanner.eat("UiSelector");
    if !is_bare {
        scanner.expect("(")?;
        scanner.expect(")")?;
    }
    while scanner.eat(".") | std::mem::take(&mut is_bare) {
        let method = method_name(scanner)?;
        let earlier_terms = scanner.shape.terms.len();
        if let "childSelector" | "fromParent" = method {
            scanner.shape.move_on();
            let mut inner = scanner.nested(selector)?;
            inner[0].from_parent = method == "fromParent";
            links.append(&mut inner);
        } else {
            criterion(scanner, method, &mut links[0])?;
            scanner.shape.terms[earlier_terms..].iter_mut().for_each(|term| term.on_target = links.len() == 1);
        }
        scanner.expect(")")?;
    }
    Ok(links)
}

fn criterion(scanner: &mut Scanner, method: &str, link: &mut Link) -> Result<()> {
    let flag =
        FLAGS.into_iter().find(|flag| *flag == method).or((method == "longClickable").then_some("long-clickable"));
    if let Some(flag) = flag {
        let is_set = scanner.eat_any(&[("true", true), ("false", false)]);
        link.tests.push((flag, Test::Flag(is_set.ok_or_else(|| scanner.expected("true or false"))?)));
        return Ok(());
    }
    if let "index" | "instance" = method {
        *(if method == "index" { &mut link.index } else { &mut link.instance }) = Some(count(scanner)?);
        return Ok(());
    }
    let known = STRING_METHODS.iter().find_map(|(stem, attribute)| Some((*attribute, method.strip_prefix(stem)?)));
    let (attribute, comparison) = match known {
        Some((attribute, "")) => (attribute, Comparison::Equals),
        Some((attribute, "Matches")) => (attribute, Comparison::Other),
        Some((attribute @ ("text" | "content-desc"), "Contains")) => (attribute, Comparison::Contains),
        Some((attribute @ ("text" | "content-desc"), "StartsWith")) => (attribute, Comparison::StartsWith),
        _ => return Err(scanner.invalid(&format!("there is no method `{method}`"))),
    };
    let test = if method == "className" && !scanner.rest().starts_with('"') {
        let class = scanner.take_while(|c| c.is_alphanumeric() || matches!(c, '.' | '$' | '_'));
        Test::Equals(class.trim_end_matches(".class").to_owned())
    } else {
        let text = string(scanner, attribute, comparison)?;
        match comparison {
            Comparison::Equals => Test::Equals(text),
            Comparison::Other => Test::Matches(whole_regex(&text)?),
            _ => Test::Loosely(comparison, text.to_lowercase()),
        }
    };
    link.tests.push((attribute, test));
    Ok(())
}

/// The element that the expression scrolls to, or the container if it names none.
fn scrollable(scanner: &mut Scanner) -> Result<Vec<Link>> {
    scanner.expect("(")?;
    let mut links = selector(scanner)?;
    let container_links = links.len();
    scanner.expect(")")?;
    while scanner.eat(".") {
        let method = method_name(scanner)?;
        let attribute = if method.contains("Description") { "content-desc" } else { "text" };
        if method.ends_with("IntoView") {
            scanner.shape = Shape::default();
            links = match method {
                "scrollIntoView" => selector(scanner)?,
                _ => {
                    let test = Test::Equals(string(scanner, attribute, Comparison::Equals)?);
                    vec![Link { tests: vec![(attribute, test)], ..Link::default() }]
                }
            };
        } else if method.starts_with("getChild") {
            scanner.shape.move_on();
            links.truncate(container_links);
            let mut child = selector(scanner)?;
            if scanner.eat(",") && method == "getChildByInstance" {
                child[0].instance = Some(count(scanner)?);
            } else if method != "getChild" {
                child[0].tests.push((attribute, Test::Holds(string(scanner, attribute, Comparison::Equals)?)));
            }
            links.append(&mut child);
        } else if !["set", "scroll", "fling"].iter().any(|start| method.starts_with(start)) {
            return Err(scanner.unsupported(&format!("`{method}`")));
        }
        scanner.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, ',' | '.' | ' '));
        scanner.expect(")")?;
    }
    Ok(links)
}

/// Reads up to the first argument.
fn method_name<'a>(scanner: &mut Scanner<'a>) -> Result<&'a str> {
    let name = scanner.take_while(|c| c.is_ascii_alphabetic());
    scanner.expect("(").map(|()| name)
}

fn count(scanner: &mut Scanner) -> Result<usize> {
    scanner.shape.counts = true;
    scanner.take_while(|c| c.is_ascii_digit()).parse().map_err(|_| scanner.expected("a whole number"))
}

fn string(scanner: &mut Scanner, attribute: &str, comparison: Comparison) -> Result<String> {
    if !scanner.rest().starts_with('"') {
        return Err(scanner.expected("a string in double quotes"));
    }
    let (written, span) = scanner.quoted(true)?;
    let text = written.replace("\\\"", "\"");
    scanner.shape.add(attribute, comparison, &text, span);
    Ok(text)
}

struct Search<'a> {
    screen: &'a Screen,
    links: &'a [Link],
    budget: &'a Budget,
}

impl Search<'_> {
    /// Appium asks for instance 0, 1, 2… of the outermost link until one is missing.
    fn all(&self) -> Result<Vec<usize>> {
        let outermost = &self.links[0];
        let mut starts = Vec::new();
        for element in 0..self.screen.elements().len() {
            if self.fits(outermost, element)? {
                starts.push(element);
            }
        }
        if outermost.instance.is_none()
            && outermost.tests.iter().any(|test| matches!(test, ("class", Test::Matches(_))))
        {
            // With `classNameMatches` it asks for index 0, 1, 2… instead.
            self.budget.spend(starts.len() * starts.len() / 32)?;
            let at_index = |index| starts.iter().copied().find(|&element| self.index(element) == index);
            starts = (0..).map_while(at_index).collect();
        }
        let mut found = Vec::new();
        for &start in starts.iter().skip(outermost.instance.unwrap_or(0)) {
            let mut to_pass: Vec<usize> = self.links.iter().map(|link| link.instance.unwrap_or(0)).collect();
            found.extend(self.follow(start, 1, &mut to_pass)?);
        }
        found.truncate(if outermost.instance.is_some() { 1 } else { usize::MAX });
        Ok(found)
    }

    /// The first element that the links from `next` on lead to, given that `matched` fits the link before.
    fn follow(&self, matched: usize, next: usize, to_pass: &mut [usize]) -> Result<Option<usize>> {
        let Some(link) = self.links.get(next) else { return Ok(Some(matched)) };
        let Some(top) = (if link.from_parent { self.screen.parent(matched) } else { Some(matched) }) else {
            return Ok(None);
        };
        for element in self.screen.subtree(top).skip(1) {
            if !self.fits(link, element)? {
                continue;
            }
            if to_pass[next] > 0 {
                to_pass[next] -= 1;
            } else if let Some(found) = self.follow(element, next + 1, to_pass)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn fits(&self, link: &Link, element: usize) -> Result<bool> {
        self.budget.spend(1)?;
        for (attribute, test) in &link.tests {
            let value = self.budget.read(text_of(self.screen, element, attribute))?;
            let passes = match test {
                Test::Equals(wanted) => value == wanted,
                Test::Loosely(comparison, wanted) => comparison.holds(&value.to_lowercase(), wanted),
                Test::Matches(regex) => self.budget.matches(regex, value)?,
                Test::Flag(is_set) => (value == "true") == *is_set,
                Test::Holds(wanted) => {
                    self.budget.spend(self.screen.subtree(element).len())?;
                    self.screen.subtree(element).any(|part| text_of(self.screen, part, attribute) == wanted)
                }
            };
            if !passes {
                return Ok(false);
            }
        }
        Ok(link.index.is_none_or(|index| index == self.index(element)))
    }

    /// The dump's own number, which also counts the invisible siblings that it leaves out.
    fn index(&self, element: usize) -> usize {
        text_of(self.screen, element, "index").parse().unwrap_or_else(|_| {
            self.screen.children(self.screen.parent(element)).take_while(|&sibling| sibling < element).count()
        })
    }
}
