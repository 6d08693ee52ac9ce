//! Replays a dialogue with real GRBL firmware against the stand-in's.
//!
//! Each line is `SECONDS > SENT` or `SECONDS < RECEIVED`, and `# run` starts a new board. `^X` is a reset, and a
//! trailing `^` a CR.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use tapmend_phone::Grbl;

pub fn check(path: &Path) -> Result<ExitCode, Box<dyn Error>> {
    let transcript = std::fs::read_to_string(path)?;
    let (mut identical, mut near, mut wrong) = (0, 0, 0);
    for run in transcript.split("\n# run").skip(1) {
        let (expected, said) = replay(run).ok_or("a line is not `SECONDS > TEXT` or `SECONDS < TEXT`")?;
        for index in 0..expected.len().max(said.len()) {
            let [real, ours] = [&expected, &said].map(|lines| lines.get(index).map_or("(nothing)", String::as_str));
            let count = match real == ours {
                true => &mut identical,
                false if differs_only_in_motion(real, ours) => &mut near,
                false => &mut wrong,
            };
            *count += 1;
            if real != ours {
                println!("real     {real}\nstand-in {ours}");
            }
        }
    }
    println!(
        "{identical} lines identical, {near} differ only in a position or speed caught in mid-move, {wrong} wrong"
    );
    Ok(if wrong == 0 && identical > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The real board's lines and the stand-in's, each with the time of the last thing sent before it.
fn replay(run: &str) -> Option<(Vec<String>, Vec<String>)> {
    let (mut grbl, mut now_ms, mut last_sent) = (Grbl::factory_new(), 0, "0");
    let (mut expected, mut said) = (Vec::new(), Vec::new());
    for line in run.lines().skip(1) {
        let (time, rest) = line.trim_start().split_once(' ').map(|(time, rest)| (time, rest.trim_start()))?;
        while f64::from(now_ms) < time.parse::<f64>().ok()? * 1000.0 {
            grbl.tick();
            now_ms += 1;
        }
        said.extend(grbl.take_output().iter().map(|line| format!("after {last_sent}: {line}")));
        let text = rest.get(2..).unwrap_or_default();
        if rest.starts_with('<') {
            expected.push(format!("after {last_sent}: {text}"));
            continue;
        }
        let sent = match text {
            "?" | "!" | "~" => text.to_owned(),
            "^X" => "\x18".to_owned(),
            _ => text.replace('^', "\r") + "\n",
        };
        sent.bytes().for_each(|byte| grbl.receive(byte));
        last_sent = time;
    }
    (0..1000).for_each(|_| grbl.tick());
    said.extend(grbl.take_output().iter().map(|line| format!("after {last_sent}: {line}")));
    Some((expected, said))
}

/// Within a millimetre, and 60 mm a minute, in a status report that is not `Idle`.
fn differs_only_in_motion(real: &str, ours: &str) -> bool {
    let [real, ours] = [real, ours].map(|line| line.split(['|', ':', ',']).collect::<Vec<_>>());
    let is_near = |index: usize| {
        let limit = if real[index - 1] == "FS" {
            60.0
        } else if real[index - 1] == "MPos" {
            1.0
        } else {
            0.0
        };
        real[index]
            .parse::<f64>()
            .ok()
            .zip(ours[index].parse::<f64>().ok())
            .is_some_and(|(one, other)| (one - other).abs() < limit)
    };
    real.len() == ours.len()
        && real[0] == ours[0]
        && !real.contains(&" <Idle")
        && (1..real.len()).all(|index| real[index] == ours[index] || is_near(index))
}
