//! Calibrates a robot arm, and teaches it icons and keys.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand, ValueEnum};
use serde_json::json;
use tapmend_devices::arm::{Arm, ArmPoint, Carriage, Grbl, Lift, Phone, Plotter, Setup, Side, Survey};
use tapmend_devices::{Address, Options};

use super::{Connection, Report, read_line};

#[derive(Subcommand)]
pub enum Command {
    /// Calibrate an arm and its camera; what is left out is kept from last time
    #[command(after_help = "Example:
  tapmend device calibrate --device arm:bench --port /dev/ttyUSB0 --camera /dev/video0@1920x1080 --pen-depth 3")]
    Calibrate(Box<Calibrate>),
    /// Teach an arm what is on the screen now
    #[command(subcommand)]
    Teach(Lesson),
    /// Tell an arm with no switches that it has been pushed back to its resting place
    Rested,
}

#[derive(Args)]
pub struct Calibrate {
    /// The GRBL board's serial port
    #[arg(long)]
    port: Option<String>,
    /// An MJPEG or snapshot URL, or a local camera as NAME or NAME@WIDTHxHEIGHT
    #[arg(long)]
    camera: Option<String>,
    /// For a pen on the Z axis: how far below rest it presses on the screen
    #[arg(long, value_name = "MM", conflicts_with = "servo_down")]
    pen_depth: Option<f64>,
    /// For a pen on a servo: the command that lowers it, such as 'M3 S90'
    #[arg(long, value_name = "COMMAND")]
    servo_down: Option<String>,
    /// The command that lifts it
    #[arg(long, value_name = "COMMAND", default_value = "M5", requires = "servo_down")]
    servo_up: String,
    /// How long the servo takes to travel
    #[arg(long, value_name = "MS", default_value_t = 150, requires = "servo_down")]
    servo_ms: u32,
    /// The arm's position over a marker block, in millimetres from rest; once for each block
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = position)]
    marker: Vec<ArmPoint>,
    /// Steer the pen to each block again, after the blocks have been moved
    #[arg(long, conflicts_with = "marker")]
    find_markers: bool,
    /// The edge of the camera's picture that the tops of the phones point to
    #[arg(long, value_enum, default_value = "top")]
    top: Edge,
    /// The adb: or wda: address of each phone from the left, or `none`
    #[arg(long, value_name = "DEVICE")]
    pair: Vec<String>,
    /// The contact time of a tap [default: 50]
    #[arg(long, value_name = "MS")]
    tap_ms: Option<u32>,
    /// The contact time of a long press [default: 800]
    #[arg(long, value_name = "MS")]
    long_press_ms: Option<u32>,
    /// How long the camera may take to show a change [default: 200]
    #[arg(long, value_name = "MS")]
    camera_lag_ms: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Edge {
    Top,
    Right,
    Bottom,
    Left,
}

#[derive(Subcommand)]
pub enum Lesson {
    /// An app's icon, by its box in the arm's screenshot
    Icon { app: String, left: u32, top: u32, width: u32, height: u32 },
    /// One page of the keyboard
    #[command(after_help = "Example:
  tapmend device teach keys --device arm:bench letters qwertyuiop@27,887-517,887 '[space]@272,1131' '[symbols]@41,1131'")]
    Keys {
        /// A name for this page, such as letters, capitals or symbols
        page: String,
        /// KEYS@X,Y-X,Y from the first key's centre to the last's, or one key: [space], [enter], [delete] or [PAGE]
        #[arg(required = true)]
        rows: Vec<String>,
    },
}

pub fn run(command: Command, connection: &Connection) -> Result<Report> {
    let Address::Arm { name, phone } = connection.address()? else { bail!("this command needs --device arm:NAME") };
    let options = connection.options()?;
    let path = Setup::path(&name, &options)?;
    let open = || Arm::open(&name, phone.as_deref(), &options);
    match command {
        Command::Calibrate(arguments) => return calibrate(*arguments, &name, &path, &options),
        Command::Teach(Lesson::Icon { app, left, top, width, height }) => {
            open()?.teach_icon(&app, [left, top, width, height])
        }
        Command::Teach(Lesson::Keys { page, rows }) => open()?.teach_keys(&page, &rows),
        Command::Rested => Carriage::mark_rested(&path),
    }?;
    Ok(Report::done())
}

fn calibrate(arguments: Calibrate, name: &str, path: &Path, options: &Options) -> Result<Report> {
    // A file that cannot be read is not replaced, since it may hold what was taught.
    let earlier = path.exists().then(|| Setup::load(path)).transpose().context("mend or delete the saved arm first")?;
    let plotter = arguments.plotter(earlier.as_ref().map(|setup| &setup.plotter))?;
    let camera =
        arguments.camera.as_ref().or(earlier.as_ref().map(|setup| &setup.camera)).context("give the --camera")?;
    let mut carriage = Carriage::new(Box::new(Grbl::open(&plotter, options.timeout)?), path)?;

    let top = [Side::Top, Side::Right, Side::Bottom, Side::Left][arguments.top as usize];
    let survey = Survey::take(camera, top, options.timeout)?;
    let picture = path.with_extension("png");
    std::fs::create_dir_all(path.parent().context("the arms folder has no name")?)?;
    survey.picture.save(&picture).with_context(|| format!("cannot write {}", picture.display()))?;
    eprintln!("What the camera sees is in {}.", picture.display());
    let blocks = survey.markers()?.len();

    let markers = match &earlier {
        _ if !arguments.marker.is_empty() => arguments.marker.clone(),
        Some(setup) if !arguments.find_markers => setup.markers.clone(),
        _ => steer_to_blocks(&mut carriage, blocks)?,
    };
    carriage.rest()?;
    // The positions took minutes to find, so a failure hands them back.
    let as_flags = || String::from_iter(markers.iter().map(|at| format!(" --marker {:.1},{:.1}", at.x, at.y)));
    let calibration = survey.calibrate(&markers).with_context(|| format!("cannot calibrate with{}", as_flags()))?;
    let mut setup = Setup::new(plotter, camera.clone(), markers.clone(), calibration);
    let saved = arguments.adjust(&mut setup, earlier.as_ref()).and_then(|()| Ok(setup.save(path)?));
    saved.with_context(|| format!("cannot calibrate with{}", as_flags()))?;

    let phones = setup.phones.iter().map(|phone| format!("  arm:{name}/{}  {}\n", phone.name, size(phone)));
    let sizes = setup.phones.iter().map(|phone| json!({"name": phone.name, "size_mm": phone.size_mm()}));
    let summary =
        format!("Calibrated from {blocks} blocks, the worst {:.2} mm from where the others put it.", setup.error_mm);
    Ok(Report(
        format!("{summary}\n{}Saved in {}.\n", String::from_iter(phones), path.display()),
        json!({"error_mm": setup.error_mm, "phones": Vec::from_iter(sizes), "file": path.to_string_lossy()}),
    ))
}

fn steer_to_blocks(carriage: &mut Carriage, blocks: usize) -> Result<Vec<ArmPoint>> {
    eprintln!("Steer the pen over the centre of each of the {blocks} blocks, in any order. In millimetres, type:");
    eprintln!("  x+10 or y-0.5 to step, 40,25 to go there, ok when it is over a block. Ctrl-C gives up.");
    let mut markers = Vec::new();
    while markers.len() < blocks {
        let here = carriage.position().context("the arm has lost its position")?;
        eprint!("block {} of {blocks}, at {:.1},{:.1}> ", markers.len() + 1, here.x, here.y);
        let typed = read_line()?.context("the input ended before every block was found")?;
        match typed.replace(char::is_whitespace, "").to_lowercase().as_str() {
            "" => {}
            "ok" if markers.contains(&here) => eprintln!("That block is already known."),
            "ok" => markers.push(here),
            order => match destination(order, here) {
                Some(there) => carriage.move_to(there)?,
                None => eprintln!("Type x+10, y-0.5, 40,25 or ok."),
            },
        }
    }
    Ok(markers)
}

fn destination(order: &str, here: ArmPoint) -> Option<ArmPoint> {
    // A bare `x10` could mean a step or a place.
    let step = |axis| order.strip_prefix(axis).filter(|step| step.starts_with(['+', '-']))?.parse::<f64>().ok();
    let along_x = step('x').map(|step| ArmPoint { x: here.x + step, ..here });
    along_x.or(step('y').map(|step| ArmPoint { y: here.y + step, ..here })).or(position(order).ok())
}

fn position(written: &str) -> Result<ArmPoint> {
    let (x, y) = written.split_once(',').context("expected X,Y")?;
    Ok(ArmPoint { x: x.trim().parse()?, y: y.trim().parse()? })
}

pub fn size(phone: &Phone) -> String {
    let [width, height] = phone.size_mm();
    format!("{width:.1} by {height:.1} mm")
}

impl Calibrate {
    fn plotter(&self, earlier: Option<&Plotter>) -> Result<Plotter> {
        let port =
            self.port.clone().or(earlier.map(|plotter| plotter.port.clone())).context("give the arm's --port")?;
        let servo = self.servo_down.clone().map(|down| Lift::Servo {
            down,
            up: self.servo_up.clone(),
            travel_ms: self.servo_ms,
        });
        let lift = self
            .pen_depth
            .map(|depth_mm| Lift::Z { depth_mm })
            .or(servo)
            .or(earlier.map(|plotter| plotter.lift.clone()));
        Ok(Plotter { port, lift: lift.context("say how the pen is lowered: --pen-depth or --servo-down")? })
    }

    fn adjust(&self, setup: &mut Setup, earlier: Option<&Setup>) -> Result<()> {
        let kept = earlier.unwrap_or(setup);
        (setup.tap_ms, setup.long_press_ms, setup.camera_lag_ms) = (
            self.tap_ms.unwrap_or(kept.tap_ms),
            self.long_press_ms.unwrap_or(kept.long_press_ms),
            self.camera_lag_ms.unwrap_or(kept.camera_lag_ms),
        );
        // With another number of phones, there is no telling which is which.
        if let Some(earlier) = earlier.filter(|earlier| earlier.phones.len() == setup.phones.len()) {
            setup.phones.iter_mut().zip(&earlier.phones).for_each(|(phone, earlier)| phone.inherit(earlier));
        }
        let phones = setup.phones.len();
        ensure!(self.pair.is_empty() || self.pair.len() == phones, "give --pair once for each of the {phones} screens");
        for (phone, partner) in setup.phones.iter_mut().zip(&self.pair) {
            phone.paired_with = Some(partner.clone()).filter(|partner| partner != "none");
        }
        Ok(())
    }
}
