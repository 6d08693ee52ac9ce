//! Robot Framework's `output.xml`, read as a stream, since it can be large and a killed run leaves it cut short.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;
use tapmend_types::files::Fault;
use tapmend_ui::Screen;

use super::{Failure, Results, TestRun};

/// A suite, test, keyword or control structure that is still open.
#[derive(Default)]
struct Open {
    is_keyword: bool,
    /// A test's or keyword's name, or a suite's file.
    name: String,
    arguments: Vec<String>,
    status: String,
    message: String,
    /// The first failure below it that nothing caught.
    failure: Option<Failure>,
    /// How many page sources had been logged when it began.
    sources_before: usize,
}

#[derive(Default)]
struct Reading {
    results: Results,
    open: Vec<Open>,
    /// The calls that the current test has made.
    calls: FxHashMap<(String, Vec<String>), usize>,
}

pub fn is_output(content: &[u8]) -> bool {
    content[..content.len().min(200)].windows(7).any(|window| window == b"<robot ")
}

pub fn read(content: &[u8]) -> Result<Results, Fault> {
    let text = String::from_utf8_lossy(content);
    let (mut reader, mut reading) = (Reader::from_str(&text), Reading::default());
    let error = loop {
        match reading.next(&mut reader) {
            Ok(true) => {}
            Ok(false) => break None,
            Err(error) => break Some(error),
        }
    };
    let stopped = (reader.buffer_position() as usize).min(text.len());
    let is_cut_short = !text.trim_end().ends_with("</robot>");
    match error {
        Some(error) if !is_cut_short => {
            let line = text.as_bytes()[..stopped].iter().filter(|byte| **byte == b'\n').count() + 1;
            Err(Fault::new(format!("the results are not well-formed XML: {error}")).at_line(line))
        }
        _ if reading.results.tests.is_empty() => Err(Fault::new("no test ran to its end in these results")),
        _ => Ok(reading.results),
    }
}

impl Reading {
    /// False at the end of the file.
    fn next(&mut self, reader: &mut Reader<&[u8]>) -> quick_xml::Result<bool> {
        match reader.read_event()? {
            Event::Start(tag) if matches!(tag.name().into_inner(), "msg" | "arg" | "status") => {
                let text = quick_xml::escape::unescape(&reader.read_text(tag.name())?)?.into_owned();
                self.detail(&tag, text);
            }
            Event::Start(tag) if tag.name().into_inner() == "arguments" => {}
            Event::Start(tag) => self.begin(&tag),
            Event::Empty(tag) => self.detail(&tag, String::new()),
            Event::End(tag) if tag.name().into_inner() != "arguments" => self.end(tag.name().into_inner()),
            Event::Eof => return Ok(false),
            _ => {}
        }
        Ok(true)
    }

    fn begin(&mut self, tag: &BytesStart) {
        let kind = tag.name().into_inner();
        match kind {
            "robot" => self.results.began = attribute(tag, "generated").replace(|c: char| !c.is_ascii_digit(), ""),
            "test" => self.calls.clear(),
            _ => {}
        }
        let name = attribute(tag, if kind == "suite" { "source" } else { "name" });
        self.open.push(Open {
            is_keyword: kind == "kw",
            name,
            sources_before: self.results.page_sources.len(),
            ..Open::default()
        });
    }

    fn detail(&mut self, tag: &BytesStart, text: String) {
        let Some(open) = self.open.last_mut() else { return };
        match tag.name().into_inner() {
            "arg" => open.arguments.push(text),
            "msg" if Screen::is_dump(&text) => self.results.page_sources.push(text),
            "msg" if attribute(tag, "level") == "FAIL" => open.message = text,
            "status" => {
                open.status = attribute(tag, "status");
                if open.message.is_empty() {
                    open.message = text;
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, kind: &str) {
        let Some(ended) = self.open.pop() else { return };
        let first_source = Some(ended.sources_before).filter(|&first| first < self.results.page_sources.len());
        let mut repeats = 0;
        if ended.is_keyword && ended.status != "NOT RUN" {
            let count = self.calls.entry((ended.name.clone(), ended.arguments.clone())).or_default();
            repeats = std::mem::replace(count, *count + 1);
        }
        let own = || Failure {
            keyword: ended.name.clone(),
            arguments: ended.arguments,
            repeats,
            message: ended.message.clone(),
            page_source: first_source,
        };
        let Some(parent) = self.open.last_mut() else { return };
        match (kind, ended.status.as_str()) {
            ("test", "PASS" | "FAIL") => {
                // A failed suite setup fails the test without running any of it.
                let unexplained = || Failure { message: ended.message.clone(), ..Failure::default() };
                let source = parent.name.clone();
                let inherited = || self.open.iter().find_map(|suite| suite.failure.clone());
                let failure =
                    (ended.status == "FAIL").then(|| ended.failure.or_else(inherited).unwrap_or_else(unexplained));
                self.results.tests.push(TestRun { name: ended.name, source, failure });
            }
            ("suite" | "test", _) => {}
            (_, "FAIL") if parent.failure.is_none() => {
                parent.failure = ended.failure.or_else(|| ended.is_keyword.then(own))
            }
            // A teardown that logs the page source shows the screen of the failure before it.
            _ => {
                if let Some(failure) = &mut parent.failure {
                    failure.page_source = failure.page_source.or(first_source);
                }
            }
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> String {
    let value = tag.try_get_attribute(name).ok().flatten();
    value.and_then(|it| quick_xml::escape::unescape(&it.value).ok().map(|text| text.into_owned())).unwrap_or_default()
}
