//! Prints how the Robot suite in a folder is read, as JSON for `tests/bench/robot_parser.py`.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use tapmend_script::{Loader, Suite, TargetId};
use tapmend_types::files::Fault;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let root = arguments.next().ok_or("usage: survey ROOT FILE...")?;
    let (root, listed): (_, Vec<_>) = (Path::new(&root), arguments.collect());
    let mut outlines = serde_json::Map::new();
    for path in listed.iter().filter(|path| path.ends_with(".robot") || path.ends_with(".resource")) {
        outlines.insert(path.clone(), json!(tapmend_script::robot_outline(path, std::fs::read(root.join(path))?).ok()));
    }
    let started = Instant::now();
    let suite = read(root, listed);
    let seconds = started.elapsed().as_secs_f64();
    let suite = suite.map_or_else(|fault| json!({ "fault": fault }), |suite| describe(&suite));
    println!("{}", json!({ "outlines": outlines, "seconds": seconds, "suite": suite }));
    Ok(())
}

fn read(root: &Path, listed: Vec<String>) -> Result<Suite, Fault> {
    let mut loader = Loader::new(listed, Vec::new());
    loop {
        let wanted = loader.wanted();
        if wanted.is_empty() {
            return loader.finish();
        }
        for path in wanted {
            let content = std::fs::read(root.join(&path)).ok();
            loader.add(path, content)?;
        }
    }
}

fn describe(suite: &Suite) -> Value {
    let targets = suite.tests.iter().flat_map(|test| &test.steps).filter_map(|step| step.target);
    let problem = |target: TargetId| suite.targets[target.0].locator.as_ref().err().map(ToString::to_string);
    let uses: Vec<_> = targets.map(problem).collect();
    json!({ "tests": suite.tests.len(), "problem_of_each_use": uses, "notices": suite.notices })
}
