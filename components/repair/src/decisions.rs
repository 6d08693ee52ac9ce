//! The file in which a user's choices are kept.

use serde::{Deserialize, Serialize};
use tapmend_types::decisions::{Acceptance, Choice, Decision, ScreenPair};
use tapmend_types::files::Fault;
use tapmend_ui::evidence::json_fault;

pub const DECISIONS_FILE: &str = "tapmend-decisions.json";

const FORMAT: &str = "tapmend-decisions";
const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct DecisionsFile {
    format: String,
    version: u32,
    decisions: Vec<Stored>,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "decision", rename_all = "lowercase")]
enum Stored {
    Accept(Acceptance),
    Reject { key: String },
    Choose(Choice),
    Pair(ScreenPair),
    Split(ScreenPair),
}

pub fn read_decisions(content: &[u8]) -> Result<Vec<Decision>, Fault> {
    let (text, ..) = encoding_rs::UTF_8.decode(content);
    let file: DecisionsFile = serde_json::from_str(&text).map_err(|error| json_fault(&error))?;
    if file.format != FORMAT || file.version != VERSION {
        let found = format!("{} version {}", file.format, file.version);
        return Err(Fault::new(format!("this is {found}; tapmend reads {FORMAT} version {VERSION}")));
    }
    let decision = |stored| match stored {
        Stored::Accept(acceptance) => Decision::Accept(acceptance),
        Stored::Reject { key } => Decision::Reject(key),
        Stored::Choose(choice) => Decision::Choose(choice),
        Stored::Pair(screens) => Decision::Pair(screens),
        Stored::Split(screens) => Decision::Split(screens),
    };
    Ok(file.decisions.into_iter().map(decision).collect())
}

pub fn write_decisions(decisions: &[Decision]) -> String {
    let stored = decisions.iter().cloned().map(|decision| match decision {
        Decision::Accept(acceptance) => Stored::Accept(acceptance),
        Decision::Reject(key) => Stored::Reject { key },
        Decision::Choose(choice) => Stored::Choose(choice),
        Decision::Pair(screens) => Stored::Pair(screens),
        Decision::Split(screens) => Stored::Split(screens),
    });
    let file = DecisionsFile { format: FORMAT.to_owned(), version: VERSION, decisions: stored.collect() };
    serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
}
