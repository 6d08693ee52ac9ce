//! A plotter that runs GRBL 1.1, on a serial port.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serialport::SerialPort;

use super::geometry::distance;
use super::pen::{ArmPoint, Pen, Stroke};
use crate::error::excerpt;
use crate::{Error, Result};

const SOFT_RESET: &str = "\x18";
/// Opening the port resets most boards, which then take about two seconds to greet.
const BOOT_TIME: Duration = Duration::from_millis(2500);
/// An `ok` for a move only means that it is queued. A dwell is answered when all motion before it has ended.
const FINISH_MOTION: &str = "G4P0";
const RELEASE_TIME: Duration = Duration::from_secs(1);
/// Homing may take this many times as long as other requests.
const HOMING_FACTOR: u32 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plotter {
    pub port: String,
    pub lift: Lift,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case", deny_unknown_fields)]
pub enum Lift {
    /// The pen rides on the Z axis, and touches the screen this far below where it rests.
    Z { depth_mm: f64 },
    /// A servo on the spindle output. Firmware differs on which command lowers it.
    Servo { down: String, up: String, travel_ms: u32 },
}

pub struct Grbl {
    port: BufReader<Box<dyn SerialPort>>,
    plotter: Plotter,
    timeout: Duration,
    settings: HashMap<u32, f64>,
    position: ArmPoint,
    pen_may_be_down: bool,
    /// After a failure, only homing can tell where the arm is.
    is_lost: bool,
}

enum Failure {
    /// `error:N`: a line was skipped and the rest ran.
    Rejected(String),
    /// An alarm, a restart or silence: motion was cut short.
    Halted(String),
}

impl Lift {
    pub(super) fn check(&self) -> Result<(), String> {
        let is_spindle_command = |command: &str| {
            let compact = command.replace(' ', "").to_uppercase().replacen("M0", "M", 1);
            let (switch, speed) = compact.split_once('S').unwrap_or((&compact, "0"));
            matches!(switch, "M3" | "M4" | "M5") && speed.parse::<u16>().is_ok() && command.len() <= 16
        };
        match self {
            Self::Z { depth_mm } if (0.1..=50.0).contains(depth_mm) => Ok(()),
            Self::Z { .. } => Err("the pen's depth must be from 0.1 to 50 mm".to_owned()),
            Self::Servo { down, up, travel_ms: ..=5000 } if is_spindle_command(down) && is_spindle_command(up) => {
                Ok(())
            }
            Self::Servo { .. } => Err("a servo takes commands like `M3 S90` and `M5`, and 5000 ms at most".to_owned()),
        }
    }
}

impl Grbl {
    /// Homes the arm if its homing cycle is on (`$22=1`). No setting on the board is changed.
    pub fn open(plotter: &Plotter, timeout: Duration) -> Result<Self> {
        plotter.lift.check().map_err(Error::Invalid)?;
        let open = || serialport::new(&plotter.port, 115_200).timeout(Duration::from_millis(100)).open();
        // Whoever had the port last may still be letting go of it.
        let port = open().or_else(|_| {
            thread::sleep(RELEASE_TIME);
            open()
        });
        let port = port.map_err(|error| {
            let advice = "check the cable, this user's access to the port, and that no other program has it";
            Error::Unreachable(format!("cannot open {}: {error}; {advice}", plotter.port))
        })?;
        let mut grbl = Self {
            port: BufReader::new(port),
            plotter: plotter.clone(),
            timeout,
            settings: HashMap::new(),
            position: ArmPoint::default(),
            pen_may_be_down: false,
            is_lost: false,
        };
        grbl.start().map_err(|(Failure::Rejected(cause) | Failure::Halted(cause))| grbl.error(&cause))?;
        Ok(grbl)
    }

    fn start(&mut self) -> Result<(), Failure> {
        self.await_greeting(BOOT_TIME).or_else(|_| self.reset())?;
        let (_, listing) = self.exchange(&["$$"], self.timeout)?;
        let setting = |line: &String| {
            let (number, value) = line.strip_prefix('$')?.split_once('=')?;
            Some((number.parse().ok()?, value.split(' ').next()?.parse().ok()?))
        };
        self.settings = listing.iter().filter_map(setting).collect();
        if self.setting(32) == 1.0 && matches!(self.plotter.lift, Lift::Servo { .. }) {
            return Err(Failure::Rejected("laser mode holds the servo back while the arm is still; set $32=0".into()));
        }
        self.take_rest_position()
    }

    /// Makes the resting place the origin, whatever the board's own offsets, units and reporting options.
    fn take_rest_position(&mut self) -> Result<(), Failure> {
        let [lift, wait] = self.lift_lines(false);
        if matches!(self.plotter.lift, Lift::Servo { .. }) {
            self.exchange(&["$X"], self.timeout)?;
            self.exchange(&[&lift, &wait], self.timeout)?;
        }
        if self.is_homed() {
            self.exchange(&["$H"], self.timeout * HOMING_FACTOR)?;
        }
        self.exchange(&["G21G90G94", "G92X0Y0Z0"], self.timeout)?;
        (self.position, self.pen_may_be_down, self.is_lost) = (ArmPoint::default(), false, false);
        Ok(())
    }

    /// Whatever goes wrong, the pen is lifted before the error is returned.
    fn run(&mut self, lines: &[&str], motion: Duration) -> Result<Vec<Instant>> {
        if self.is_lost {
            return Err(self.error("it has lost its position and cannot home"));
        }
        let failure = match self.exchange(lines, self.timeout + motion) {
            Ok((acknowledged, _)) => return Ok(acknowledged),
            Err(failure) => failure,
        };
        let [lift, wait] = self.lift_lines(false);
        match failure {
            Failure::Rejected(cause) if self.exchange(&[&lift, &wait], self.timeout).is_ok() => {
                self.pen_may_be_down = false;
                Err(self.error(&cause))
            }
            Failure::Rejected(cause) | Failure::Halted(cause) => {
                let outcome = if self.rescue().is_ok() { "the pen is lifted" } else { "check that the pen is lifted" };
                Err(self.error(&format!("{cause}; {outcome}")))
            }
        }
    }

    /// After an alarm the board hears nothing but a reset, and a reset forgets the origin.
    fn rescue(&mut self) -> Result<(), Failure> {
        self.is_lost = true;
        self.reset()?;
        if self.is_homed() {
            return self.take_rest_position();
        }
        let [mut lift, wait] = self.lift_lines(false);
        if let Lift::Z { depth_mm } = self.plotter.lift {
            lift = format!("G21G91G0Z{:.3}", if self.pen_may_be_down { depth_mm } else { 0.0 });
        }
        self.exchange(&["$X"], self.timeout)?;
        self.exchange(&[&lift, &wait], self.timeout).map(drop)
    }

    fn reset(&mut self) -> Result<(), Failure> {
        self.write(SOFT_RESET)?;
        self.await_greeting(self.timeout)
    }

    /// What comes before the greeting is dropped: a blank EEPROM's complaints, or an `ok` for an aborted line.
    fn await_greeting(&mut self, within: Duration) -> Result<(), Failure> {
        let deadline = Instant::now() + within;
        while !self.read_line(deadline)?.starts_with("Grbl") {}
        Ok(())
    }

    /// Sends the lines at once, and returns when each was acknowledged and what else the board said.
    fn exchange(&mut self, lines: &[&str], within: Duration) -> Result<(Vec<Instant>, Vec<String>), Failure> {
        // A bare LF, since CR LF would earn two acknowledgements.
        let batch = lines.join("\n") + "\n";
        debug_assert!(batch.len() <= 127, "the batch must fit the board's receive buffer");
        self.write(&batch)?;
        let deadline = Instant::now() + within;
        let (mut acknowledged, mut remarks, mut rejection) = (Vec::new(), Vec::new(), None);
        while let Some(sent) = lines.get(acknowledged.len()) {
            let line = self.read_line(deadline)?;
            if let Some(code) = line.strip_prefix("ALARM:") {
                return Err(Failure::Halted(format!("alarm {code} ({})", alarm_meaning(code))));
            } else if line.starts_with("Grbl") {
                return Err(Failure::Halted("the board restarted; check its power".to_owned()));
            } else if line.starts_with("error:") {
                rejection.get_or_insert(format!("`{sent}` was answered with {}", excerpt(&line)));
            } else if line != "ok" {
                remarks.push(line);
                continue;
            }
            acknowledged.push(Instant::now());
        }
        rejection.map_or(Ok((acknowledged, remarks)), |cause| Err(Failure::Rejected(cause)))
    }

    fn write(&mut self, text: &str) -> Result<(), Failure> {
        self.port.get_mut().write_all(text.as_bytes()).map_err(|_| Failure::Halted("it was disconnected".to_owned()))
    }

    fn read_line(&mut self, deadline: Instant) -> Result<String, Failure> {
        let mut line = Vec::new();
        while Instant::now() < deadline {
            match self.port.fill_buf() {
                Ok([]) => return Err(Failure::Halted("it was disconnected".to_owned())),
                Ok(received) => {
                    let end = received.iter().position(|&byte| byte == b'\n');
                    let length = end.map_or(received.len(), |end| end + 1);
                    line.extend_from_slice(&received[..length]);
                    self.port.consume(length);
                    if end.is_some() {
                        return Ok(String::from_utf8_lossy(&line).trim().to_owned());
                    }
                }
                Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                Err(_) => return Err(Failure::Halted("it was disconnected".to_owned())),
            }
        }
        Err(Failure::Halted("GRBL did not answer at 115200 baud".to_owned()))
    }

    /// The board does not know when a servo has arrived, so a dwell stands in for that.
    fn lift_lines(&self, lower: bool) -> [String; 2] {
        match &self.plotter.lift {
            Lift::Z { depth_mm } => {
                [format!("G0Z{:.3}", if lower { -depth_mm } else { 0.0 }), FINISH_MOTION.to_owned()]
            }
            Lift::Servo { down, up, travel_ms } => {
                [if lower { down } else { up }.clone(), dwell(Duration::from_millis((*travel_ms).into()))]
            }
        }
    }

    /// The line for a move, and twice the time it should take at the board's own speed and acceleration.
    fn travel(&self, to: ArmPoint, mm_per_second: Option<f64>) -> (String, Duration) {
        let fastest = self.setting(110).min(self.setting(111)) / 60.0;
        let speed = mm_per_second.map_or(fastest, |wanted| wanted.min(fastest)).max(0.1);
        let acceleration = self.setting(120).min(self.setting(121)).max(1.0);
        let seconds = distance(self.position.into(), to.into()) / speed + speed / acceleration;
        let line = match mm_per_second {
            Some(wanted) => format!("G1X{:.3}Y{:.3}F{:.0}", to.x, to.y, (wanted * 60.0).clamp(6.0, 60_000.0)),
            None => format!("G0X{:.3}Y{:.3}", to.x, to.y),
        };
        (line, Duration::try_from_secs_f64(2.0 * seconds).unwrap_or_default())
    }

    fn set_lift(&mut self, lower: bool) -> Result<()> {
        let [lift, wait] = self.lift_lines(lower);
        self.pen_may_be_down |= lower;
        self.run(&[&lift, &wait], Duration::ZERO)?;
        self.pen_may_be_down = lower;
        Ok(())
    }

    fn setting(&self, number: u32) -> f64 {
        self.settings.get(&number).copied().unwrap_or(0.0)
    }

    fn error(&self, cause: &str) -> Error {
        Error::Refused(format!("the arm on {} failed: {cause}", self.plotter.port))
    }
}

impl Pen for Grbl {
    fn move_to(&mut self, to: ArmPoint, mm_per_second: Option<f64>) -> Result<()> {
        let (line, time) = self.travel(to, mm_per_second);
        self.run(&[&line, FINISH_MOTION], time)?;
        self.position = to;
        Ok(())
    }

    fn down(&mut self) -> Result<()> {
        self.set_lift(true)
    }

    fn up(&mut self) -> Result<()> {
        self.set_lift(false)
    }

    /// The board holds the whole stroke before the pen goes down, so the pen comes up even if we are killed.
    fn stroke(&mut self, stroke: Stroke) -> Result<Instant> {
        let ((contact, time), end) = match stroke {
            Stroke::Hold(duration) => ((dwell(duration), duration), self.position),
            Stroke::Slide { to, mm_per_second } => (self.travel(to, Some(mm_per_second)), to),
        };
        let ([lower, lowered], [lift, lifted]) = (self.lift_lines(true), self.lift_lines(false));
        self.pen_may_be_down = true;
        let acknowledged = self.run(&[&lower, &lowered, &contact, &lift, &lifted], time)?;
        (self.position, self.pen_may_be_down) = (end, false);
        Ok(acknowledged[1])
    }

    fn is_homed(&self) -> bool {
        self.setting(22) == 1.0
    }
}

fn dwell(duration: Duration) -> String {
    format!("G4P{:.3}", duration.as_secs_f64())
}

fn alarm_meaning(code: &str) -> &'static str {
    match code {
        "1" => "a limit switch was hit",
        "2" => "a move went past the soft limits",
        "3" => "it was reset while moving",
        "6" | "7" | "8" | "9" => "homing failed; check the switches",
        _ => "see GRBL's list of alarms",
    }
}
