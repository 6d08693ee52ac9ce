//! The result of `repair` as one HTML file: the repair page with the findings inlined.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::project::{Folders, Project};
use crate::sandbox::repairer::changes::{AppChanges, Change, Observation};
use crate::sandbox::repairer::decisions::Decision;
use crate::sandbox::repairer::files::{Area, FileName};
use crate::sandbox::repairer::findings::{Report, Status};

const TEMPLATE: &str = include_str!(concat!(env!("OUT_DIR"), "/report.html"));

/// Sharp at the size that the page shows a screen, and small enough for hundreds in one file.
const PICTURE_SIDE: u32 = 1100;
const JPEG_QUALITY: u8 = 80;

/// The data has the shape of `SavedReport` in `web/messages`.
pub fn render(project: &mut Project, report: &Report, decisions: &[Decision]) -> Result<String> {
    let mut changes = project.ask(|repairer| repairer.diff(decisions))?;
    for screen in &mut changes.screens {
        screen.elements.retain(|element| element.change != Change::Unchanged);
    }
    // A patch's context may show a password. A report holds only the findings' diffs, which mask such lines.
    let applied = report.findings.iter().filter(|finding| finding.status == Status::Applied);
    let mut report = Report { patch: applied.map(|finding| finding.diff.as_str()).collect(), ..report.clone() };
    report.files.iter_mut().for_each(|file| file.content.clear());
    report.findings.iter_mut().for_each(|finding| finding.edits.clear());

    let mut observations = Vec::new();
    for index in shown_observations(&report, &changes) {
        observations.extend(project.repairer.observation(index)?.map(|observation| (index, observation)));
    }
    let folders = &project.folders;
    let pictures: Vec<_> =
        observations.into_par_iter().map(|(index, seen)| (index.to_string(), picture(seen, folders))).collect();
    let name = |area| folders.named_folder(area).ok().and_then(Path::file_name).map(|name| name.to_string_lossy());
    let data = json!({
        "roles": {"suite": name(Area::Suite), "old": name(Area::Old), "new": name(Area::New)},
        "report": report,
        "changes": changes,
        "pictures": Map::from_iter(pictures),
    });
    // With no `<` in it, no text of the user's can end the script element that holds the data.
    Ok(TEMPLATE.replacen("{{report}}", &data.to_string().replace('<', "\\u003c"), 1))
}

fn shown_observations(report: &Report, changes: &AppChanges) -> BTreeSet<u32> {
    let in_findings = report.findings.iter().flat_map(|finding| [&finding.old, &finding.new, &finding.runner_up]);
    let elements = changes.screens.iter().flat_map(|screen| &screen.elements);
    let sightings = in_findings.chain(elements.flat_map(|element| [&element.old, &element.new])).flatten();
    let screens = changes.screens.iter().flat_map(|screen| [&screen.old, &screen.new]).flatten();
    let portraits = screens.filter_map(|screen| screen.observations.first().copied());
    sightings.map(|sighting| sighting.observation).chain(portraits).collect()
}

fn picture(observation: Observation, folders: &Folders) -> Value {
    let url = observation.screenshot.as_ref().and_then(|screenshot| data_url(screenshot, folders));
    json!({"observation": observation, "url": url})
}

/// None for a screenshot that cannot be read, which the page replaces with a wireframe.
fn data_url(screenshot: &FileName, folders: &Folders) -> Option<String> {
    let mut image = image::load_from_memory(&folders.read(screenshot).ok()??).ok()?;
    if image.width().max(image.height()) > PICTURE_SIDE {
        image = image.thumbnail(PICTURE_SIDE, PICTURE_SIDE);
    }
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&image.into_rgb8()).ok()?;
    Some(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)))
}
