//! Finds crashes and ANRs in Android's log.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::{Crash, CrashKind};

/// The `threadtime` format: date and time, process and thread, level, tag, message.
static LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\S+ \S+) +(\d+ +\d+) [EF] (\S+) *: ?(.*)$").expect("the pattern is valid"));

/// The tags that reports are written under.
pub const TAGS: [&str; 3] = ["AndroidRuntime", "DEBUG", "ActivityManager"];

/// Reads a log again and again, and returns each report once it is complete.
#[derive(Default)]
pub struct CrashReader {
    reported: HashSet<String>,
}

/// A report and the time and thread of its first line, which tell it from a repeat of the same crash.
struct Entry {
    stamp: String,
    crash: Crash,
}

impl CrashReader {
    pub fn new_in<'a>(&mut self, log: impl Iterator<Item = &'a str>) -> Vec<Crash> {
        let entries = crashes(log);
        let earlier = std::mem::replace(&mut self.reported, entries.iter().map(|entry| entry.stamp.clone()).collect());
        entries.into_iter().filter(|entry| !earlier.contains(&entry.stamp)).map(|entry| entry.crash).collect()
    }
}

/// Reports from different threads interleave, so each is collected by its thread and tag.
/// Nothing is filtered by the app's process id: an ANR is written by the system's.
fn crashes<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Entry> {
    let mut reports: Vec<(String, CrashKind, Vec<&str>)> = Vec::new();
    let mut open = HashMap::new();
    for (_, [time, thread, tag, message]) in lines.filter_map(|line| Some(LINE.captures(line.trim_end())?.extract())) {
        let opening = match tag {
            "AndroidRuntime" if message.contains("FATAL EXCEPTION") => Some(CrashKind::Exception),
            "DEBUG" if message.starts_with("*** *** ***") => Some(CrashKind::Native),
            "ActivityManager" if message.starts_with("ANR in ") => Some(CrashKind::NotResponding),
            _ => None,
        };
        if let Some(kind) = opening {
            open.insert((thread, tag), (reports.len(), time));
            reports.push((format!("{time} {thread}"), kind, Vec::new()));
        }
        // The activity manager logs other errors from the same thread, but an ANR's lines share one second.
        let continues = |opened: &str| tag != "ActivityManager" || opened.split('.').next() == time.split('.').next();
        if let Some(&(index, _)) = open.get(&(thread, tag)).filter(|(_, opened)| continues(opened)) {
            reports[index].2.push(message);
        }
    }
    reports
        .into_iter()
        .filter_map(|(stamp, kind, lines)| Some(Entry { stamp, crash: describe(kind, &lines)? }))
        .collect()
}

/// `None` for a report that is still being written.
fn describe(kind: CrashKind, lines: &[&str]) -> Option<Crash> {
    let after = |prefix: &str| lines.iter().find_map(|line| Some(line.split_once(prefix)?.1));
    let (process, summary) = match kind {
        CrashKind::Exception => {
            let is_header = |line: &str| line.starts_with("Process: ") || line.starts_with("PID: ");
            (after("Process: ").unwrap_or("system"), *lines[1..].iter().find(|line| !is_header(line))?)
        }
        CrashKind::Native => (after(">>> ")?, *lines.iter().find(|line| line.starts_with("signal "))?),
        _ => (after("ANR in ")?, after("Reason: ")?),
    };
    // A service's process is named `package:service`.
    let app = process.split([',', ' ', ':']).next()?;
    Some(Crash { kind, app: app.to_owned(), summary: summary.to_owned(), log: lines.join("\n") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interleaved_reports_are_told_apart() {
        let log = "--------- beginning of crash
03-04 10:00:00.100  4100  4100 E AndroidRuntime: FATAL EXCEPTION: main
03-04 10:00:00.100   900   950 E ActivityManager: ANR in org.slow
03-04 10:00:00.100  4100  4100 E AndroidRuntime: Process: org.shop:sync, PID: 4100
03-04 10:00:00.100   900   950 E ActivityManager: Reason: Input dispatching timed out
03-04 10:00:00.101  4100  4100 E AndroidRuntime: java.lang.IllegalStateException: no cart
03-04 10:00:09.000   900   950 E ActivityManager: Failure starting process
03-04 10:01:00.000  5000  5000 F DEBUG   : *** *** *** *** *** *** ***
03-04 10:01:00.000  5000  5000 F DEBUG   : pid: 77, tid: 78, name: Render  >>> org.game <<<
03-04 10:01:00.001  5000  5000 F DEBUG   : signal 11 (SIGSEGV), code 1
03-04 10:02:00.000  6000  6000 E AndroidRuntime: FATAL EXCEPTION: main";
        let mut reader = CrashReader::default();
        let found = reader.new_in(log.lines());
        let outline: Vec<_> = found.iter().map(|crash| (crash.kind, &*crash.app, &*crash.summary)).collect();
        assert_eq!(
            outline,
            [
                (CrashKind::Exception, "org.shop", "java.lang.IllegalStateException: no cart"),
                (CrashKind::NotResponding, "org.slow", "Input dispatching timed out"),
                (CrashKind::Native, "org.game", "signal 11 (SIGSEGV), code 1"),
            ]
        );
        assert!(!found[1].log.contains("Failure starting"));

        let rest = "03-04 10:02:00.000  6000  6000 E AndroidRuntime: java.lang.Error: written late";
        let later = reader.new_in(log.lines().chain([rest]));
        assert_eq!(Vec::from_iter(later.iter().map(|crash| &crash.summary)), ["java.lang.Error: written late"]);
    }
}
