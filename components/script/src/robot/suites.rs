//! Runs the suites in Robot's order, with their setups and teardowns.

use tapmend_types::files::{Fault, Notice};

use super::project::Project;
use super::runner::{MAX_RUN_WORK, Runner};

use super::syntax::{Fixtures, Routine, Script};
use super::write::{TestSite, Writer};
use crate::source::{Span, fault};
use crate::{Call, Kind, Removal, Step, Suite, Test};

pub(crate) fn wanted(project: &mut Project) -> Vec<String> {
    let mut wanted = project.settle_modules();
    let roots = project.suites.iter().chain(project.initializers.values());
    wanted.extend(roots.clone().filter(|path| !project.has_asked(path)).cloned());
    if wanted.is_empty() {
        let mut runner = Runner::new(project);
        roots.filter_map(|path| project.sources.find(path)).for_each(|file| runner.enter_suite(file));
        if runner.wanted.is_empty() && project.imports_by_keyword {
            runner = run(project);
        }
        wanted = runner.wanted;
    }
    wanted.sort();
    wanted.dedup();
    wanted
}

pub(crate) fn read(project: Project) -> Result<(Suite, Writer), Fault> {
    if project.suites.is_empty() {
        return Err(Fault::new(
            "found no Robot Framework files (.robot, .resource, .txt or .tsv) and no Maestro flows in the suite",
        ));
    }
    if let Some(path) = project.suites.iter().find(|path| project.sources.find(path).is_none()) {
        return Err(fault(path, "the file does not exist"));
    }
    let mut runner = run(&project);
    runner.try_unused_keywords();
    if runner.run_work > MAX_RUN_WORK {
        return Err(Fault::new(format!(
            "the suite expands to more than {MAX_RUN_WORK} calls; repair it a part at a time"
        )));
    }
    runner.report_files();
    let Runner { tests, unreached, mut notices, mut targets, layout, scope, .. } = runner;
    targets.spent.extend(scope.spent.iter().chain(project.variable_files.values().flat_map(|file| &file.spent)));
    let place = |notice: &Notice| notice.place.as_ref().map(|place| (place.path.clone(), place.line));
    notices.sort_by_cached_key(place);
    let sources = &project.sources;
    let removal = |(span, &&(name, since, successor)): (&Span, &&_)| Removal {
        place: sources.place(*span),
        name,
        since,
        successor,
    };
    let suite = Suite {
        tests,
        unreached,
        notices,
        targets: targets.describe(sources),
        calls: layout.calls.iter().map(|call| Call { place: sources.place(call.extent) }).collect(),
        removals: layout.removed.iter().map(removal).collect(),
        platforms: layout.platforms.clone(),
        ..Suite::default()
    };
    Ok((suite, Writer { project, layout, targets }))
}

/// A folder or file whose tests are being run.
struct Open<'a> {
    file: usize,
    script: &'a Script,
    setup: Vec<Step>,
}

fn run(project: &Project) -> Runner<'_> {
    let mut runner = Runner::new(project);
    let mut open: Vec<Open> = Vec::new();
    // How many of the open suites have had their setup shown in a test.
    let mut shown = 0;
    for path in &project.suites {
        let paths = project.initializers_of(path).chain([path]);
        let files: Vec<_> = paths.filter_map(|path| project.sources.find(path)).collect();
        let Some(script) = files.last().and_then(|file| project.scripts.get(file)) else { continue };
        if script.tests.is_empty() {
            continue;
        }
        let kept = open.iter().zip(&files).take_while(|(suite, file)| suite.file == **file).count();
        open.drain(kept..).rev().for_each(|suite| runner.close_suite(&suite));
        shown = shown.min(kept);
        for &file in &files[kept..] {
            runner.enter_suite(file);
            let script = &project.scripts[&file];
            open.push(Open {
                file,
                script,
                setup: runner.alone(|runner| runner.fixture(script.suite.setup.as_deref())),
            });
        }
        for index in 0..script.tests.len() {
            runner.test(&open, shown, script, index);
            shown = open.len();
        }
    }
    open.iter().rev().for_each(|suite| runner.close_suite(suite));
    runner
}

impl<'a> Runner<'a> {
    fn test(&mut self, open: &[Open<'a>], shown: usize, script: &'a Script, index: usize) {
        let test: &Routine = &script.tests[index];
        let inherited = |pick: fn(&Fixtures) -> &Option<Vec<Span>>| {
            let defaults = open.iter().rev().map(|suite| &suite.script.defaults);
            [&test.fixtures].into_iter().chain(defaults).find_map(|fixtures| pick(fixtures).as_deref())
        };
        let template = self.enabled(inherited(|it| &it.template)).map(|row| row[1]);
        let was_running = self.app_is_running;
        let own = self.alone(|runner| {
            runner.pinned = runner.project.sources.is_pinned(test.name);
            runner.fixture(inherited(|it| &it.setup));
            runner.template = template;
            _ = runner.statements(&test.body);
            (runner.template, runner.doubt) = (None, 0);
            runner.fixture(inherited(|it| &it.teardown));
        });

        let starts_afresh = |step: &Step| matches!(step.kind, Kind::Launch | Kind::Close) && !step.optional;
        let has_new_setup = open[shown..].iter().any(|suite| !suite.setup.is_empty());
        let new_setups = open[shown..].iter().flat_map(|suite| &suite.setup);
        let continues = was_running
            && !self.tests.is_empty()
            && !new_setups.clone().any(|step| step.kind == Kind::Launch)
            && (has_new_setup || !own.first().is_some_and(starts_afresh));
        let setups = open[if continues { shown } else { 0 }..].iter().flat_map(|suite| &suite.setup);
        let opening = own.iter().find(|step| step.kind != Kind::Close).filter(|step| step.kind == Kind::Launch);
        self.layout.tests.push(TestSite {
            file: test.name.file,
            index,
            has_template: template.is_some(),
            opening: opening.map(|step| step.calls[0]),
            closing: own.last().filter(|step| step.kind == Kind::Close).map(|step| step.calls[0]),
            inherits_app: was_running && opening.is_none(),
        });
        self.run_work += setups.clone().count();
        self.tests.push(Test {
            name: self.scope.text(test.name).to_owned(),
            place: self.project.sources.place(test.name),
            steps: if self.run_work > MAX_RUN_WORK { Vec::new() } else { setups.cloned().chain(own).collect() },
            continues,
        });
    }

    /// The steps of a suite's teardown go to its last test, which they follow.
    fn close_suite(&mut self, suite: &Open<'a>) {
        let Some(teardown) = &suite.script.suite.teardown else { return };
        if self.suite != suite.file {
            self.enter_suite(suite.file);
        }
        let steps = self.alone(|runner| runner.fixture(Some(teardown)));
        if let Some(test) = self.tests.last_mut() {
            test.steps.extend(steps);
        }
    }

    /// Keywords that no test calls still use variables, in ways that an edit must respect.
    fn try_unused_keywords(&mut self) {
        let project = self.project;
        for file in project.suites.iter().filter_map(|path| project.sources.find(path)) {
            if !self.homes.contains_key(&file) {
                self.enter_suite(file);
            }
        }
        let mut files: Vec<_> = self.homes.iter().map(|(file, home)| (*home, *file)).collect();
        files.sort_unstable();
        for (home, file) in files {
            for keyword in project.scripts.get(&file).iter().flat_map(|script| &script.keywords) {
                if self.tried.contains(&keyword.name) {
                    continue;
                }
                if self.suite != home {
                    self.enter_suite(home);
                }
                self.alone(|runner| runner.aside(|runner| runner.try_keyword(keyword)));
            }
        }
    }

    fn report_files(&mut self) {
        let project = self.project;
        for (file, script) in &project.scripts {
            if self.homes.contains_key(file) {
                script.problems.iter().for_each(|(span, problem)| self.notice(*span, *problem));
            }
        }
        let imported = project.variable_files.iter().filter(|(file, _)| self.homes.contains_key(file));
        for span in imported.filter_map(|(_, file)| file.dynamic).collect::<Vec<_>>() {
            self.notice(span, "Python is never run, so the variables that this function returns are unknown");
        }
        if self.tests.is_empty() {
            self.notices.push(Notice { place: None, message: "the suite has no tests".into() });
        }
    }
}
