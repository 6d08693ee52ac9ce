use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use tapmend_ui::{Locator, Strategy};

use crate::{locator, screen};

const PLAIN: [&str; 8] = ["", "", "OK", "Add", "Add note", " a  b ", "2", "-1.5"];
const HOSTILE: [&str; 16] = [
    "it's",
    "say \"hi\"",
    "'\"",
    "a\\",
    "\\\"b",
    "two\nlines",
    "\ttab",
    " padded ",
    "a=b",
    "//*",
    "${x}",
    "`$`",
    "\"]|//*[\"",
    "<&>",
    "😀\u{a0}",
    "\") or (\"",
];

#[test]
fn random_xpaths_find_what_lxml_finds() {
    let mut random = Rng::with_seed(2);
    let cases: Vec<(String, Vec<String>)> =
        (0..60).map(|_| (dump(&mut random, false, &PLAIN), (0..200).map(|_| xpath(&mut random)).collect())).collect();
    let mut with_hits = 0;
    for ((dump, paths), answers) in cases.iter().zip(ask_lxml(&cases)) {
        let screen = screen(dump);
        for (path, expected) in paths.iter().zip(answers) {
            with_hits += usize::from(!expected.is_empty());
            assert_eq!(Locator::new(Strategy::XPath, path).find(&screen), Ok(expected), "{path}\n{dump}");
        }
    }
    assert!(with_hits > 3_000, "only {with_hits} paths found anything");
}

#[test]
fn every_candidate_finds_exactly_its_element_whatever_the_text() {
    let mut random = Rng::with_seed(3);
    let android = ["id=old", "accessibility_id=old", "//a.B[@text='old']", "android=new UiSelector().text(\"old\")"];
    let ios = ["name=old", "//*[@label='old']", "predicate=label == 'old'", "chain=**/*[`name == \"old\"`]"];
    let (mut cases, mut intended) = (Vec::new(), Vec::new());
    for round in 0..80 {
        let is_ios = round % 2 == 1;
        let dump = dump(&mut random, is_ios, &[PLAIN.as_slice(), &HOSTILE].concat());
        let screen = screen(&dump);
        let (mut paths, mut elements) = (Vec::new(), Vec::new());
        for element in 0..screen.elements().len() {
            let like = locator(pick(&mut random, if is_ios { &ios } else { &android }));
            let candidates: Vec<Locator> = Locator::candidates(&screen, element, Some(&like)).collect();
            assert!(!candidates.is_empty(), "nothing for {element} in {dump}");
            for written in candidates.iter().map(|candidate| locator(&candidate.to_string())) {
                assert_eq!(written.find(&screen), Ok(vec![element]), "{written}");
                if written.strategy == Strategy::XPath {
                    assert!(written.value.trim_start_matches('(').starts_with("//"), "{written}");
                    paths.push(written.value);
                    elements.push(vec![element]);
                }
            }
        }
        cases.push((dump, paths));
        intended.push(elements);
    }
    assert_eq!(ask_lxml(&cases), intended);
}

fn ask_lxml(cases: &[(String, Vec<String>)]) -> Vec<Vec<Vec<usize>>> {
    let mut python = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/locators/lxml_oracle.py"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("python3 is on the PATH");
    python.stdin.take().unwrap().write_all(&serde_json::to_vec(cases).unwrap()).expect("lxml is installed");
    serde_json::from_slice(&python.wait_with_output().unwrap().stdout).expect("lxml accepts every path")
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn dump(random: &mut Rng, is_ios: bool, texts: &[&str]) -> String {
    let body: String = (0..2).map(|index| node(random, is_ios, texts, index, 3)).collect();
    let root = if is_ios { "XCUIElementTypeApplication" } else { "hierarchy" };
    format!("<{root}>{body}</{root}>")
}

fn node(random: &mut Rng, is_ios: bool, texts: &[&str], index: usize, depth: usize) -> String {
    let (tag, class, names) = if is_ios {
        let class = pick(random, &["XCUIElementTypeButton", "XCUIElementTypeCell", "XCUIElementTypeTable"]);
        (class, format!("type=\"{class}\""), ["name", "label", "value"])
    } else {
        let class = pick(random, &["a.B", "a.B", "a.C", "a.D$E", "a.ListView", "a.EditText"]);
        ("node", format!("class=\"{class}\" package=\"p\""), ["resource-id", "content-desc", "text"])
    };
    let mut xml = format!("<{tag} {class} index=\"{index}\"");
    for name in names {
        let value = if name == "resource-id" {
            pick(random, &["p:id/a", "p:id/title", "tag", ""])
        } else {
            pick(random, texts)
        };
        if random.usize(..4) > 0 {
            let escape = |c: char| if c.is_ascii() { format!("&#{};", u32::from(c)) } else { c.into() };
            xml += &format!(" {name}=\"{}\"", value.chars().map(escape).collect::<String>());
        }
    }
    let count = if depth == 0 { 0 } else { random.usize(..4) };
    let children: String = (0..count).map(|index| node(random, is_ios, texts, index, depth - 1)).collect();
    format!("{xml}>{children}</{tag}>")
}

fn xpath(random: &mut Rng) -> String {
    let path = |random: &mut Rng| format!("//{}", steps(random, 2));
    match random.usize(..8) {
        0 => format!("({})[{}]", path(random), condition(random, 1)),
        1 => format!("{} | {}", path(random), path(random)),
        2 => format!("({})[2]/{}", path(random), steps(random, 1)),
        3 => format!("/hierarchy/{}", steps(random, 2)),
        _ => path(random),
    }
}

fn steps(random: &mut Rng, depth: usize) -> String {
    let axes = [
        "",
        "",
        "",
        "",
        "",
        "child::",
        "parent::",
        "self::",
        "ancestor::",
        "ancestor-or-self::",
        "descendant::",
        "descendant-or-self::",
        "following::",
        "following-sibling::",
        "preceding::",
        "preceding-sibling::",
    ];
    let mut step = [pick(random, &axes), pick(random, &["*", "*", "*", "a.B", "a.D.E", "node()"])].concat();
    while depth > 0 && random.usize(..5) < 2 {
        step += &format!("[{}]", condition(random, depth - 1));
    }
    match random.usize(..8) {
        0 => format!("{step}/{}", steps(random, depth)),
        1 => format!("{step}//{}", steps(random, depth)),
        2 => format!("{step}/.."),
        _ => step,
    }
}

fn condition(random: &mut Rng, depth: usize) -> String {
    let operator = pick(random, &["=", "=", "!=", "<", "<=", ">", ">="]);
    match random.usize(..if depth == 0 { 8 } else { 12 }) {
        0 => number(random, depth),
        1 => text(random, depth),
        2 | 3 => format!("{}{operator}{}", text(random, depth), text(random, depth)),
        4 => format!("{} {operator} {}", number(random, depth), number(random, depth)),
        5 => format!("{} {operator} {}", text(random, depth), pick(random, &["2", "true()", "false()"])),
        6 | 7 => {
            format!("{}({}, {})", pick(random, &["contains", "starts-with"]), text(random, depth), text(random, 0))
        }
        8 => format!("not({})", condition(random, depth - 1)),
        9 => steps(random, depth),
        _ => format!(
            "{} {} {}",
            condition(random, depth - 1),
            pick(random, &["and", "or"]),
            condition(random, depth - 1)
        ),
    }
}

fn text(random: &mut Rng, depth: usize) -> String {
    match random.usize(..if depth == 0 { 4 } else { 10 }) {
        0 | 1 => pick(
            random,
            &["@text", "@text", "@content-desc", "@index", "@class", "@none", "*/@text", "@*", "name()", "text()", "."],
        )
        .into(),
        2 | 3 => format!("'{}'", pick(random, &PLAIN)),
        4 => format!("{}({})", pick(random, &["normalize-space", "string"]), text(random, depth - 1)),
        5 => format!(
            "{}({}, {})",
            pick(random, &["concat", "substring-before", "substring-after"]),
            text(random, 0),
            text(random, 0)
        ),
        6 => format!("substring({}, {}, {})", text(random, 0), number(random, 0), number(random, 1)),
        7 => format!("translate({}, 'Ad ', 'a_')", text(random, 0)),
        8 => format!("string({})", number(random, 0)),
        _ => format!("{}/@text", steps(random, 0)),
    }
}

fn number(random: &mut Rng, depth: usize) -> String {
    match random.usize(..if depth == 0 { 1 } else { 4 }) {
        0 => pick(random, &["1", "1", "2", "1.5", "-1", "last()", "position()", "count(*)", "sum(*/@index)"]).into(),
        1 => format!("{} {} {}", number(random, 0), pick(random, &["+", "-", "*", "div", "mod"]), number(random, 0)),
        2 => format!("{}({})", pick(random, &["number", "string-length"]), text(random, 0)),
        _ => format!("{}({})", pick(random, &["floor", "ceiling", "round"]), number(random, 0)),
    }
}
