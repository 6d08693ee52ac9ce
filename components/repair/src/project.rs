use std::rc::Rc;

use tapmend_script::{Loader, Suite};
use tapmend_types::changes::{AppChanges, Observation};
use tapmend_types::decisions::Decision;
use tapmend_types::files::{Area, Fault, File, FileName};
use tapmend_types::findings::Report;
use tapmend_types::jobs::{Inputs, Inventory, Options};
use tapmend_ui::Screen;
use tapmend_ui::evidence::{self, Reader};
use tapmend_ui::model::AppModel;

use crate::apps::{self, Apps, Version};
use crate::red_run::Run;
use crate::{inventory, report};
use tapmend_script::results::Results;

/// One suite and its evidence. Call `wanted` and `add` in turn until nothing is wanted, then the rest in any order.
#[derive(Default)]
pub struct Project {
    suite_loader: Option<Loader>,
    old_reader: Option<Reader>,
    new_reader: Option<Reader>,
    suite: Option<Suite>,
    old: Option<Version>,
    new: Option<Version>,
    /// The results of test runs on the new version.
    runs: Vec<Run>,
}

impl Project {
    pub fn new(inputs: Inputs) -> Self {
        let listed = |area| {
            let files = inputs.files.iter().filter(|file| file.area == area);
            Some(files.map(|file| file.path.clone()).collect::<Vec<_>>()).filter(|paths| !paths.is_empty())
        };
        Self {
            suite_loader: listed(Area::Suite).map(|paths| Loader::new(paths, inputs.variables.clone())),
            old_reader: listed(Area::Old).map(|paths| Reader::new(Area::Old, paths)),
            new_reader: listed(Area::New).map(|paths| Reader::new(Area::New, paths)),
            ..Self::default()
        }
    }

    pub fn wanted(&mut self) -> Result<Vec<FileName>, Fault> {
        let scripts = self.suite_loader.iter_mut().flat_map(Loader::wanted);
        let mut wanted: Vec<FileName> = scripts.map(|path| FileName::new(Area::Suite, path)).collect();
        wanted.extend([&self.old_reader, &self.new_reader].into_iter().flatten().flat_map(Reader::wanted));
        if wanted.is_empty() {
            if let Some(loader) = self.suite_loader.take() {
                self.suite = Some(loader.finish()?);
            }
            for (reader, version) in [(&mut self.old_reader, &mut self.old), (&mut self.new_reader, &mut self.new)] {
                if let Some(reader) = reader.take() {
                    *version = Some(Version::new(reader.finish()?));
                }
            }
        }
        Ok(wanted)
    }

    pub fn add(&mut self, files: Vec<File>) -> Result<(), Fault> {
        for File { name, content } in files {
            match (name.area, &mut self.suite_loader, &mut self.old_reader, &mut self.new_reader) {
                (Area::Suite, Some(loader), ..) => loader.add(name.path, content)?,
                (Area::Old, _, Some(reader), _) | (Area::New, _, _, Some(reader)) => {
                    let Some(results) = content.as_deref().and_then(Results::read) else {
                        reader.add(&name.path, content.as_deref())?;
                        continue;
                    };
                    let mut results = results.map_err(|fault| fault.in_file(&name))?;
                    reader.skip(&name.path);
                    let observations =
                        results.page_sources.drain(..).map(|dump| reader.add_embedded(&name.path, &dump)).collect();
                    self.runs.extend((name.area == Area::New).then_some(Run { results, observations }));
                }
                _ => return Err(Fault::new("this file was not asked for").in_file(&name)),
            }
        }
        Ok(())
    }

    pub fn repair(&mut self, options: &Options) -> Result<Report, Fault> {
        let (suite, apps) = (self.suite()?, self.apps(&options.decisions)?);
        match &self.old {
            Some(_) => report::repair(suite, &apps, options),
            None => report::diagnose(suite, &apps, &self.runs, options),
        }
    }

    pub fn diff(&mut self, decisions: &[Decision]) -> Result<AppChanges, Fault> {
        Ok(apps::changes(&self.apps(decisions)?))
    }

    pub fn check(&self, appium_library: Option<(u32, u32)>) -> Result<Inventory, Fault> {
        Ok(inventory::inventory(self.suite()?, self.new.as_ref(), appium_library))
    }

    pub fn save_model(&self, version: Area) -> Result<String, Fault> {
        Ok(evidence::save(&self.version(version)?.model))
    }

    pub fn observation(&self, index: u32) -> Option<Observation> {
        let mut models = [&self.old, &self.new].into_iter().flatten().map(|version| &version.model);
        let mut index = index as usize;
        let (model, seen) = models.find_map(|model: &AppModel| {
            let seen = model.observations.get(index);
            index = index.saturating_sub(model.observations.len());
            Some((model, seen?))
        })?;
        // An overlay's dump ends at its own window, while its screenshot shows the whole display.
        let holds_it = |page: &&Rc<Screen>| {
            !page.is_overlay() && page.width >= seen.screen.width && page.height >= seen.screen.height
        };
        let display = std::iter::once(seen)
            .chain(&model.observations)
            .map(|it| &it.screen)
            .find(holds_it)
            .unwrap_or(&seen.screen);
        let mut elements = seen.screen.elements().to_vec();
        elements.iter_mut().filter(|element| element.password).for_each(|element| element.text.clear());
        Some(Observation {
            file: seen.file.clone(),
            screenshot: seen.screenshot.clone(),
            width: display.width.unsigned_abs(),
            height: display.height.unsigned_abs(),
            elements,
        })
    }

    fn suite(&self) -> Result<&Suite, Fault> {
        self.suite.as_ref().ok_or_else(|| Fault::new("there is no suite: add Robot Framework files or Maestro flows"))
    }

    fn version(&self, area: Area) -> Result<&Version, Fault> {
        let (version, name) = if area == Area::Old { (&self.old, "old") } else { (&self.new, "new") };
        version.as_ref().ok_or_else(|| Fault::new(format!("there is no evidence of the {name} version")))
    }

    fn apps(&self, decisions: &[Decision]) -> Result<Apps<'_>, Fault> {
        let new = self.version(Area::New)?;
        let Some(old) = &self.old else { return Ok(Apps::new(new, new, &[])) };
        if old.model.observations.is_empty() || new.model.observations.is_empty() {
            return Err(Fault::new(
                "these results hold no page source to compare: leave out the old evidence, or run the suite with tapmend's listener",
            ));
        }
        Ok(Apps::new(old, new, decisions))
    }
}
