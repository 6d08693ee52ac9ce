//! Measures `tapmend repair` on generated app updates. Run `cargo build --release` first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, Parser};
use tapmend_tests::updates::{Change, Judgement, Recipe, Share, judge, repair};
use wait4::Wait4;

#[derive(Parser)]
enum Task {
    /// Write one case to a folder: suite/, old/, new/ and truth.json
    Write {
        folder: PathBuf,
        #[command(flatten)]
        size: Size,
    },
    /// Count right and wrong repairs, with TAP, SCP and CCP
    Accuracy {
        /// How many apps, from --seed on
        #[arg(long, default_value_t = 20)]
        apps: u64,
        /// Name each test that is left or wrong
        #[arg(long)]
        verbose: bool,
        #[command(flatten)]
        size: Size,
    },
    /// Time 2,000 tests and 200 screens against `robot --dryrun`, then ten times that size
    Speed {
        #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
        runs: u32,
    },
}

#[derive(Args)]
struct Size {
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    #[arg(long, default_value_t = Recipe::small(0).screens)]
    screens: usize,
    #[arg(long, default_value_t = Recipe::small(0).tests)]
    tests: usize,
    #[arg(long, default_value_t = Recipe::small(0).updates)]
    updates: usize,
    /// Make only this kind of change, such as RenamedId
    #[arg(long, value_parser = change_named)]
    only: Option<Change>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Write { folder, size } => {
            ensure!(folder.read_dir().map_or(true, |mut files| files.next().is_none()), "the folder is not empty");
            Ok(size.recipe(0).write(&folder)?)
        }
        Task::Accuracy { apps, verbose, size } => accuracy(apps, verbose, &size),
        Task::Speed { runs } => speed(runs),
    }
}

impl Size {
    fn recipe(&self, nth: u64) -> Recipe<'_> {
        let kinds = if self.only.is_some() { self.only.as_slice() } else { &Change::ORDINARY };
        Recipe { seed: self.seed + nth, screens: self.screens.max(1), tests: self.tests, updates: self.updates, kinds }
    }
}

fn change_named(name: &str) -> Result<Change, String> {
    let all = || Change::ORDINARY.into_iter().chain([Change::HostileText]);
    all().find(|change| change.name() == name).ok_or_else(|| format!("one of {:?}", all().collect::<Vec<_>>()))
}

fn accuracy(apps: u64, verbose: bool, size: &Size) -> Result<()> {
    let modes = ["sure", "all"];
    let mut judged: [Vec<Judgement>; 2] = Default::default();
    let mut failed_seeds = Vec::new();
    for nth in 0..apps {
        let (case, recipe) = (tempfile::tempdir()?, size.recipe(nth));
        recipe.write(case.path())?;
        let outputs = modes.map(|accept| case.path().join(accept));
        let run =
            |(accept, output)| measure(repair(case.path(), "suite").args(["--accept", accept, "--output"]).arg(output));
        if modes.into_iter().zip(&outputs).map(run).any(|cost| cost.is_err()) {
            failed_seeds.push(recipe.seed);
            continue;
        }
        for (mode, judgement) in judge(case.path(), &outputs).into_iter().enumerate() {
            for (name, test) in
                judgement.with_verdict("wrong").chain(judgement.with_verdict("left")).filter(|_| verbose)
            {
                println!(
                    "seed {} {}: {} at {}: {name}: {}",
                    recipe.seed, modes[mode], test.verdict, test.cause, test.detail
                );
            }
            judged[mode].push(judgement);
        }
    }
    modes.iter().zip(&judged).for_each(|(accept, judgements)| print_accuracy(accept, judgements));
    ensure!(failed_seeds.is_empty(), "tapmend could not run on seeds {failed_seeds:?}, which are not counted above");
    Ok(())
}

fn print_accuracy(accept: &str, judgements: &[Judgement]) {
    let count = |verdict| judgements.iter().map(|judgement| judgement.with_verdict(verdict).count()).sum::<usize>();
    let counts = ["intact", "right", "red", "left", "wrong"].map(|verdict| format!("{} {verdict}", count(verdict)));
    println!("\n--accept {accept}: {}", counts.join(", "));
    for (nth, name) in ["TAP", "SCP", "CCP"].iter().enumerate() {
        let shares =
            judgements.iter().map(|judgement| [judgement.actions, judgement.screens, judgement.connections][nth]);
        let sum = |part: fn(Share) -> usize| shares.clone().map(part).sum::<usize>() as f64;
        let (kept, attainable, total) =
            (sum(|share| share.kept), sum(|share| share.attainable), sum(|share| share.total));
        println!(
            "  {name} {:.3} of attainable ({kept}/{attainable}), {:.3} of all {total}",
            kept / attainable,
            kept / total
        );
    }
    let mut misses: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (column, verdict) in ["left", "wrong"].into_iter().enumerate() {
        for (_, test) in judgements.iter().flat_map(|judgement| judgement.with_verdict(verdict)) {
            misses.entry(&test.cause).or_default()[column] += 1;
        }
    }
    misses.iter().for_each(|(cause, [left, wrong])| println!("  at {cause:18} {left:4} left {wrong:4} wrong"));
}

fn speed(runs: u32) -> Result<()> {
    let [base, tenfold] = [tempfile::tempdir()?, tempfile::tempdir()?];
    for (case, scale) in [(&base, 1), (&tenfold, 10)] {
        // In a process of its own, since a child's peak memory starts from its parent's.
        let size = format!("--seed 1 --screens {} --tests {} --updates {}", 200 * scale, 2000 * scale, 40 * scale);
        let written =
            Command::new(std::env::current_exe()?).arg("write").arg(case.path()).args(size.split(' ')).status()?;
        ensure!(written.success(), "the case could not be written");
    }
    // This run fills the cache of compiled components.
    measure(&mut repair(base.path(), "suite"))?;
    let mut commands = [repair(base.path(), "suite"), dry_run(base.path()), repair(tenfold.path(), "suite")];
    let mut costs: [Vec<Cost>; 3] = Default::default();
    for _ in 0..runs {
        for (command, costs) in commands.iter_mut().zip(&mut costs) {
            costs.push(measure(command)?);
        }
    }
    let [ours, robot, larger] = costs.map(|costs| Cost::median(&costs));
    println!("median of {runs} interleaved runs      wall       CPU   peak memory");
    for (name, cost) in
        [("tapmend repair", ours), ("robot --dryrun", robot), ("tapmend repair, 10 times the size", larger)]
    {
        println!("{name:33} {:6.2} s  {:6.2} s  {:6.0} MB", cost.wall, cost.cpu, cost.megabytes);
    }
    println!("faster than robot --dryrun: {:.1}x wall, {:.1}x CPU", robot.wall / ours.wall, robot.cpu / ours.cpu);
    println!("ten times the size takes: {:.1}x wall, {:.1}x CPU", larger.wall / ours.wall, larger.cpu / ours.cpu);
    Ok(())
}

/// At its fastest, with no log or report.
fn dry_run(case: &Path) -> Command {
    let mut robot = Command::new("robot");
    robot.args("--dryrun --quiet --output NONE --log NONE --report NONE suite".split(' ')).current_dir(case);
    robot
}

#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
    megabytes: f64,
}

impl Cost {
    fn median(costs: &[Self]) -> Self {
        let median = |part: fn(&Self) -> f64| {
            let mut values: Vec<f64> = costs.iter().map(part).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        Self { wall: median(|cost| cost.wall), cpu: median(|cost| cost.cpu), megabytes: median(|cost| cost.megabytes) }
    }
}

fn measure(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
    // For tapmend, 1 means that findings remain.
    let worst = i32::from(command.get_program() != "robot");
    ensure!(ended.status.code().is_some_and(|code| code <= worst), "{command:?} ended with {}", ended.status);
    let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok(Cost { wall: start.elapsed().as_secs_f64(), cpu, megabytes: ended.rusage.maxrss as f64 / 1e6 })
}
