//! Each kind of repair, with the waits and checks around it. Every case is also repaired a second time.

mod check;
mod decisions;
mod evidence;
mod fixture;
mod locators;
mod maestro;
mod options;
mod red_runs;
mod routes;

use tapmend_types::changes::Confidence;

const SURE: Option<Confidence> = Some(Confidence::Sure);
const REVIEW: Option<Confidence> = Some(Confidence::Review);
