mod batch;
mod models;
mod overlay;
mod report;
mod screenshot;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, bail, ensure};
use clap::Args;
use walkdir::WalkDir;

use super::Outcome;
use crate::output::{self, Format, count};
use crate::sandbox::detector::Rect;
use batch::Job;
pub use models::DetectorArguments;

#[derive(Args)]
#[command(after_help = "Examples:
  tapmend detect screen.png --text
  tapmend detect screenshots --overlay overlays --format json")]
pub struct Arguments {
    /// PNG, JPEG or WebP screenshots, or folders of them
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// Also read each element's text
    #[arg(long)]
    text: bool,
    /// Read the text in this box of each image, whatever is detected there; may be repeated
    #[arg(long = "read", value_name = "X,Y,W,H", value_parser = parse_box)]
    boxes: Vec<Rect>,
    /// Write each image to this folder with its elements drawn on it
    #[arg(long, value_name = "DIR")]
    overlay: Option<PathBuf>,
    /// How many images to examine at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    detector: DetectorArguments,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    let files: Vec<_> = arguments.images.iter().map(|path| images_at(path)).collect::<Result<Vec<_>>>()?.concat();
    let job = Job {
        settings: arguments.detector.settings()?,
        read_text: arguments.text || arguments.detector.has_text_model(),
        overlays: arguments.overlay.map(|folder| overlay::prepare(&folder, &files)).transpose()?,
        boxes: arguments.boxes,
        files,
    };
    let workers = arguments.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let results = job.run(workers)?;

    let results: Vec<_> = job.files.iter().map(PathBuf::as_path).zip(results).collect();
    output::print(format, |out| report::text(out, &results), || report::json(&results))?;
    let errors: Vec<_> = results.into_iter().filter_map(|(file, result)| Some((file, result.err()?))).collect();
    let failed = errors.len();
    errors.into_iter().for_each(|(file, error)| output::print_error(&error.context(file.display().to_string())));
    ensure!(failed == 0, "{failed} of {} could not be examined", count(job.files.len(), "image"));
    Ok(Outcome::Done)
}

fn parse_box(text: &str) -> Result<Rect> {
    match text.split(',').map(|number| number.trim().parse()).collect::<Vec<_>>()[..] {
        [Ok(x), Ok(y), Ok(width @ 1..), Ok(height @ 1..)] => Ok(Rect { x, y, width, height }),
        _ => bail!("a box is its left, top, width and height in whole pixels, such as 40,900,320,96"),
    }
}

/// A file is taken whatever its name. A folder gives its images, less hidden files and overlays.
fn images_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut images = Vec::new();
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let file = entry?.into_path();
        if file.is_file() && screenshot::has_image_extension(&file) && !overlay::is_overlay(&file) {
            images.push(file);
        }
    }
    ensure!(!images.is_empty(), "{} holds no PNG, JPEG or WebP images", path.display());
    Ok(images)
}
