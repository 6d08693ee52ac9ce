//! The matcher on its own, for measuring and fitting it. docs/matching.md shows the commands.
//!
//! - `diff OLD NEW` prints the matches of two dumps as `tapmend diff --format json` does.
//! - `owners DUMP` prints the element that takes each element's taps, or null for a container.
//! - `names` prints the names of the signals.
//! - `signals CASES` writes a row of little-endian floats for each possible pair: case, old, new, signals.
//! - `match CASES WEIGHTS` writes such a row for each old element: case, old, new control or -1, probability, sure.
//! - `time CASES` prints the mean time that profiling a screen and matching two take.
//!
//! CASES holds one JSON object a line, with the dumps `old` and `new` and the `app` that they are of. WEIGHTS is a
//! JSON object that gives each app's weights.

use std::collections::HashMap;
use std::fs::{File, read_to_string};
use std::io::{BufRead, BufReader, BufWriter, Write, stdout};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::json;
use tapmend_matching::fitting::{Signals, match_with, owners, pair_signals};
use tapmend_matching::{Profile, explain, match_screens};
use tapmend_types::changes::Confidence;
use tapmend_ui::Screen;

#[derive(Deserialize)]
struct Case {
    app: String,
    old: String,
    new: String,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut out = BufWriter::new(stdout().lock());
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["diff", old, new, ..] => writeln!(out, "{}", diff(old, new)?)?,
        ["owners", dump] => writeln!(out, "{}", json!(owners(&profile(&read_to_string(dump)?)?)))?,
        ["names"] => writeln!(out, "{}", Signals::NAMES.join("\n"))?,
        ["signals", path] => write_signals(path, &mut out)?,
        ["match", path, weights] => write_matches(path, weights, &mut out)?,
        ["time", path] => writeln!(out, "{}", time(path)?)?,
        _ => bail!(
            "usage: matcher diff OLD NEW | owners DUMP | names | signals CASES | match CASES WEIGHTS | time CASES"
        ),
    }
    Ok(out.flush()?)
}

fn diff(old: &str, new: &str) -> Result<serde_json::Value> {
    let (old, new) = (profile(&read_to_string(old)?)?, profile(&read_to_string(new)?)?);
    let matches = match_screens(&old, &new).into_iter().enumerate().map(|(element, found)| {
        let others: Vec<_> = found.others.iter().map(|it| (new.screen().label(it.element), it.probability)).collect();
        json!({
            "old": old.screen().path(element),
            "new": found.best.map(|best| new.screen().path(best.element)),
            "confidence": if found.confidence == Confidence::Sure { "sure" } else { "review" },
            "probability": found.best.map(|best| best.probability),
            "reason": found.best.map(|best| explain(&old, element, &new, best.element)),
            "others": others,
        })
    });
    Ok(json!({ "matches": matches.collect::<Vec<_>>() }))
}

fn write_signals(path: &str, out: &mut impl Write) -> Result<()> {
    for (index, case) in cases(path)?.enumerate() {
        let case = case?;
        for (old, new, signals) in pair_signals(&profile(&case.old)?, &profile(&case.new)?) {
            write_row(out, [index as f32, old as f32, new as f32].into_iter().chain(signals.values()))?;
        }
    }
    Ok(())
}

fn write_matches(path: &str, weights: &str, out: &mut impl Write) -> Result<()> {
    let weights: HashMap<String, Vec<f32>> = serde_json::from_str(&read_to_string(weights)?)?;
    for (index, case) in cases(path)?.enumerate() {
        let case = case?;
        let weights = Signals::from_values(weights.get(&case.app).context("no weights for an app")?[..].try_into()?);
        let new = profile(&case.new)?;
        let owner = |element| new.screen().tap_owner(element);
        for (old, found) in match_with(&profile(&case.old)?, &new, &weights).into_iter().enumerate() {
            let (new, probability) =
                found.best.map_or((-1.0, 0.0), |best| (owner(best.element) as f32, best.probability));
            let is_sure = f32::from(u8::from(found.confidence == Confidence::Sure));
            write_row(out, [index as f32, old as f32, new, probability, is_sure])?;
        }
    }
    Ok(())
}

fn time(path: &str) -> Result<String> {
    let (mut profiling, mut matching, mut count, mut elements) = (Duration::ZERO, Duration::ZERO, 0, 0);
    for case in cases(path)? {
        let case = case?;
        let (old, new) = (screen(&case.old)?, screen(&case.new)?);
        let profiles = || (Profile::new(old.clone()), Profile::new(new.clone()));
        profiling += quickest(profiles) / 2;
        let (old, new) = profiles();
        matching += quickest(|| match_screens(&old, &new));
        count += 1;
        elements += old.screen().elements().len();
    }
    let (elements, profiling, matching) = (elements / count as usize, profiling / count, matching / count);
    Ok(format!("{count} pairs of {elements} elements a screen: {profiling:?} a profile, {matching:?} a match"))
}

/// The least of a few runs, which other work on the machine hardly moves.
fn quickest<T>(work: impl Fn() -> T) -> Duration {
    let run = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed()
    };
    (0..5).map(run).min().unwrap_or_default()
}

fn cases(path: &str) -> Result<impl Iterator<Item = Result<Case>>> {
    Ok(BufReader::new(File::open(path)?).lines().map(|line| Ok(serde_json::from_str(&line?)?)))
}

fn screen(dump: &str) -> Result<Rc<Screen>> {
    Ok(Rc::new(Screen::from_dump(dump).map_err(|fault| anyhow!("{fault:?}"))?))
}

fn profile(dump: &str) -> Result<Profile> {
    Ok(Profile::new(screen(dump)?))
}

fn write_row(out: &mut impl Write, row: impl IntoIterator<Item = f32>) -> Result<()> {
    Ok(row.into_iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))?)
}
