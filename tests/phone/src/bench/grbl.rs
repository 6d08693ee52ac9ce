//! GRBL 1.1h as a state machine that is advanced a millisecond at a time.
//! Each move starts and ends at rest, and only the commands that a plotter needs are known.

use std::collections::{BTreeMap, VecDeque};

const TICK: f64 = 0.001;
const RECEIVE_BUFFER: usize = 128;
const LINE_BUFFER: usize = 80;
const PLANNER_BLOCKS: usize = 15;
/// Steps for this long are already queued when a hold arrives.
const HOLD_DELAY_MS: u32 = 40;
const FACTORY_SETTINGS: &str = "0=10 1=25 2=0 3=0 4=0 5=0 6=0 10=1 11=0.01 12=0.002 13=0 20=0 21=0 22=0 23=0 24=25 \
    25=500 26=250 27=1 30=1000 31=0 32=0 100=250 101=250 102=250 110=500 111=500 112=500 120=10 121=10 122=10 \
    130=200 131=200 132=200";

#[derive(Default)]
pub struct Grbl {
    pub settings: BTreeMap<u32, f64>,
    /// Without switches, homing never ends.
    pub has_switches: bool,
    pub(super) position: [f64; 3],
    /// Where machine zero lies on the real table. It moves when the board restarts.
    pub(super) zero: [f64; 3],
    pub(super) now_ms: u64,
    /// It follows `M3` and `M5` once the motion before them has ended.
    pub(super) spindle_is_on: bool,
    output: Vec<String>,
    received: VecDeque<u8>,
    is_locked: bool,
    busy: Option<Busy>,
    moves: VecDeque<([f64; 3], Option<f64>)>,
    speed: f64,
    /// Milliseconds since a feed hold was asked for.
    held_for: Option<u32>,
    modal: Modal,
    /// Status reports until the offsets, and the overrides, are next included.
    reports_until: [u32; 2],
}

#[derive(Clone, Copy, Default)]
struct Modal {
    is_linear: bool,
    is_relative: bool,
    feed: f64,
    spindle: Option<u32>,
    spindle_speed: f64,
    offset: [f64; 3],
}

/// What keeps the board from reading its next line.
enum Busy {
    /// Motion has to end, and then this many milliseconds pass.
    Dwell(u32),
    Homing,
    /// After a soft limit only a reset is heard. The advice comes when the count runs out.
    Critical(u32),
    /// The count, and whether an aborted line is still owed its `ok`.
    Resetting(u32, bool),
}

impl Grbl {
    /// A board that is switched on for the first time complains of its blank memory.
    pub fn factory_new() -> Self {
        let setting = |pair: &str| {
            pair.split_once('=').and_then(|(number, value)| Some((number.parse().ok()?, value.parse().ok()?)))
        };
        let mut grbl = Self { settings: FACTORY_SETTINGS.split(' ').filter_map(setting).collect(), ..Self::default() };
        grbl.say("error:7");
        grbl.list_settings();
        grbl.greet();
        grbl.output.extend([">:error:7", ">:error:7"].map(str::to_owned));
        grbl
    }

    pub fn power_up(&mut self) {
        *self = Self {
            zero: self.on_table(),
            is_locked: self.settings[&22] == 1.0,
            settings: std::mem::take(&mut self.settings),
            has_switches: self.has_switches,
            now_ms: self.now_ms,
            ..Self::default()
        };
        self.greet();
    }

    /// Some bytes act at once, wherever they stand.
    pub fn receive(&mut self, byte: u8) {
        let is_deaf = matches!(self.busy, Some(Busy::Homing | Busy::Critical(_) | Busy::Resetting(..)));
        match byte {
            0x18 => self.reset(),
            b'?' | b'!' | b'~' if is_deaf => {}
            b'?' => self.report_status(),
            b'!' => self.held_for = self.held_for.or(Some(0)),
            b'~' => self.held_for = None,
            _ if self.received.len() < RECEIVE_BUFFER => self.received.push_back(byte),
            _ => {}
        }
    }

    pub fn tick(&mut self) {
        self.now_ms += 1;
        self.advance_motion();
        if self.moves.is_empty() {
            self.spindle_is_on = self.modal.spindle.is_some() && self.modal.spindle_speed > 0.0;
        }
        self.busy = match self.busy.take() {
            Some(Busy::Dwell(0)) if self.moves.is_empty() => self.finish("ok"),
            Some(Busy::Dwell(left)) if self.moves.is_empty() => Some(Busy::Dwell(left - 1)),
            // The Z axis is homed first.
            Some(Busy::Homing) if self.has_switches && self.on_table()[2] != 0.0 => {
                (self.position[2], self.zero[2]) = (-1.0, 1.0);
                Some(Busy::Homing)
            }
            Some(Busy::Homing) if self.has_switches => {
                (self.position, self.zero, self.is_locked) = ([-1.0; 3], [1.0; 3], false);
                self.finish("ok")
            }
            Some(Busy::Critical(left)) => {
                self.output.extend((left == 1).then(|| "[MSG:Reset to continue]".to_owned()));
                Some(Busy::Critical(left.saturating_sub(1)))
            }
            Some(Busy::Resetting(0, owes_ok)) => {
                self.output.extend(owes_ok.then(|| "ok".to_owned()));
                self.greet();
                None
            }
            Some(Busy::Resetting(left, owes_ok)) => Some(Busy::Resetting(left - 1, owes_ok)),
            busy => busy,
        };
        while let Some(end) = self.next_line_end() {
            let line: Vec<u8> = self.received.drain(..=end).collect();
            match self.execute(&String::from_utf8_lossy(&line)) {
                Err(code) => self.say(&format!("error:{code}")),
                Ok(()) if self.busy.is_none() => self.say("ok"),
                Ok(()) => {}
            }
        }
    }

    /// The lines sent since the last call, without their CR LF.
    pub fn take_output(&mut self) -> Vec<String> {
        std::mem::take(&mut self.output)
    }

    pub(super) fn on_table(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.zero[axis] + self.position[axis])
    }

    /// Whether time alone will change anything.
    pub(super) fn has_work(&self) -> bool {
        match self.busy {
            Some(Busy::Critical(left)) => left > 0,
            Some(Busy::Homing) => self.has_switches,
            _ if self.held_for.is_some() => self.speed > 0.0,
            Some(_) => true,
            None => !self.moves.is_empty() || self.next_line_end().is_some(),
        }
    }

    /// 1 is a limit switch and 2 a soft limit.
    pub(super) fn raise_alarm(&mut self, code: u32) {
        self.say(&format!("ALARM:{code}"));
        self.moves.clear();
        (self.speed, self.is_locked, self.busy, self.modal.spindle) = (0.0, true, Some(Busy::Critical(500)), None);
    }

    fn reset(&mut self) {
        let was_moving = !self.moves.is_empty() || matches!(self.busy, Some(Busy::Homing));
        if was_moving {
            self.is_locked = true;
            self.say("ALARM:3");
        }
        self.busy = Some(Busy::Resetting(if was_moving { 755 } else { 0 }, self.busy.is_some()));
        (self.moves, self.received, self.speed, self.held_for, self.modal, self.reports_until) = Default::default();
    }

    fn greet(&mut self) {
        self.output.extend(["", "Grbl 1.1h ['$' for help]"].map(str::to_owned));
        self.output.extend(self.is_locked.then(|| "[MSG:'$H'|'$X' to unlock]".to_owned()));
    }

    fn next_line_end(&self) -> Option<usize> {
        let can_read = self.busy.is_none() && self.moves.len() < PLANNER_BLOCKS;
        self.received.iter().position(|byte| matches!(byte, b'\r' | b'\n')).filter(|_| can_read)
    }

    fn execute(&mut self, written: &str) -> Result<(), u32> {
        let outside_comments: String = written.split(['(', ')']).step_by(2).collect();
        let line = outside_comments.split_whitespace().collect::<String>().to_uppercase();
        match line.strip_prefix('$') {
            _ if line.len() >= LINE_BUFFER => Err(11),
            Some(command) => self.system_command(command),
            None if line.is_empty() => Ok(()),
            None if self.is_locked => Err(9),
            None => self.g_code(&line, false),
        }
    }

    fn system_command(&mut self, command: &str) -> Result<(), u32> {
        match (command, command.split_once('=')) {
            ("G", _) => {
                let Modal { is_linear, is_relative, feed, spindle, spindle_speed, .. } = self.modal;
                let (motion, distance, spindle) =
                    (u32::from(is_linear), 90 + u32::from(is_relative), spindle.unwrap_or(5));
                self.say(&format!(
                    "[GC:G{motion} G54 G17 G21 G{distance} G94 M{spindle} M9 T0 F{feed} S{spindle_speed}]"
                ));
            }
            ("X", _) if std::mem::take(&mut self.is_locked) => self.say("[MSG:Caution: Unlocked]"),
            ("X", _) => {}
            _ if !self.moves.is_empty() => return Err(8),
            ("$", _) => self.list_settings(),
            ("I", _) => self.output.extend(["[VER:1.1h.20190830:]", "[OPT:V,15,128]"].map(str::to_owned)),
            ("H", _) if self.settings[&22] == 0.0 => return Err(5),
            ("H", _) => self.busy = Some(Busy::Homing),
            (_, Some(("J", motion))) => return self.g_code(&format!("G1{motion}"), true),
            (_, Some(("20", "1"))) if self.settings[&22] == 0.0 => return Err(10),
            (_, Some((number, value))) => {
                let setting = number.parse().ok().and_then(|number| self.settings.get_mut(&number)).ok_or(3u32)?;
                *setting = value.parse().map_err(|_| 2u32)?;
            }
            _ => return Err(3),
        }
        Ok(())
    }

    fn g_code(&mut self, line: &str, is_jog: bool) -> Result<(), u32> {
        let (mut modal, mut axes, mut dwell, mut sets_offset) = (self.modal, [None; 3], None, false);
        let letters = line.chars().filter(char::is_ascii_alphabetic);
        for (letter, number) in letters.zip(line.split(|it: char| it.is_ascii_alphabetic()).skip(1)) {
            let value: f64 = number.parse().map_err(|_| 2u32)?;
            match (letter, value as u32) {
                ('G', code @ (0 | 1)) => modal.is_linear = code == 1,
                ('G', code @ (90 | 91)) => modal.is_relative = code == 91,
                ('G', 92) => sets_offset = true,
                ('G', 4 | 17 | 21 | 54 | 94) => {}
                ('M', code @ 3..=5) => (modal.spindle, dwell) = (Some(code).filter(|&code| code != 5), Some(0)),
                ('S', _) => modal.spindle_speed = value,
                ('F', _) => modal.feed = value,
                // The firmware dwells in steps of 50 ms.
                ('P', _) => dwell = Some((value * 20.0 - 1e-9).ceil() as u32 * 50),
                ('X'..='Z', _) => axes[letter as usize - 'X' as usize] = Some(value),
                _ => return Err(20),
            }
        }
        let start = self.moves.back().map_or(self.position, |(target, _)| *target);
        let base = if modal.is_relative { start } else { modal.offset };
        let target = [0, 1, 2].map(|axis| axes[axis].map_or(start[axis], |value| base[axis] + value));
        let is_in_range = (0..3).all(|axis| (-self.settings[&(130 + axis as u32)]..=0.0).contains(&target[axis]));
        if sets_offset {
            modal.offset = [0, 1, 2].map(|axis| axes[axis].map_or(modal.offset[axis], |value| start[axis] - value));
        } else if axes != [None; 3] {
            match (modal.is_linear && modal.feed <= 0.0, self.settings[&20] == 1.0 && !is_in_range) {
                (true, _) => return Err(22),
                (_, true) if is_jog => return Err(15),
                (_, true) => self.raise_alarm(2),
                _ => self.moves.push_back((target, modal.is_linear.then_some(modal.feed / 60.0))),
            }
        }
        self.modal = if is_jog { self.modal } else { modal };
        self.busy = self.busy.take().or(dwell.map(Busy::Dwell));
        Ok(())
    }

    fn advance_motion(&mut self) {
        self.held_for = self.held_for.map(|held_for| held_for + 1);
        let Some(&(target, feed)) = self.moves.front() else { return };
        let left = (0..3).map(|axis| (target[axis] - self.position[axis]).powi(2)).sum::<f64>().sqrt();
        let (acceleration, fastest) = (self.settings[&120], self.settings[&110] / 60.0);
        let is_stopping = self.held_for.is_some_and(|held_for| held_for > HOLD_DELAY_MS);
        let wanted = (self.speed + if is_stopping { -acceleration } else { acceleration } * TICK).max(0.0);
        self.speed = wanted.min(fastest).min(feed.unwrap_or(fastest)).min((2.0 * acceleration * left).sqrt());
        if self.speed * TICK >= left {
            (self.position, self.speed) = (target, 0.0);
            self.moves.pop_front();
        } else {
            let share = self.speed * TICK / left;
            self.position = [0, 1, 2].map(|axis| self.position[axis] + (target[axis] - self.position[axis]) * share);
        }
    }

    fn report_status(&mut self) {
        let state = match (self.is_locked, self.held_for, self.moves.is_empty()) {
            (true, ..) => "Alarm",
            (_, Some(_), _) if self.speed > 0.0 => "Hold:1",
            (_, Some(_), _) => "Hold:0",
            (_, _, false) => "Run",
            _ => "Idle",
        };
        let triple = |values: [f64; 3]| values.map(|value| format!("{:.3}", value + 0.0)).join(",");
        let mut report = format!("<{state}|MPos:{}|FS:{:.0},0", triple(self.position), self.speed * 60.0);
        let [offsets, overrides] = &mut self.reports_until;
        if *offsets == 0 {
            report += &format!("|WCO:{}", triple(self.modal.offset));
            (*offsets, *overrides) = (if self.moves.is_empty() { 10 } else { 30 }, (*overrides).max(1));
        }
        if *overrides == 0 {
            report += "|Ov:100,100,100";
            *overrides = if self.moves.is_empty() { 10 } else { 20 };
        }
        (*offsets, *overrides) = (*offsets - 1, *overrides - 1);
        self.say(&(report + ">"));
    }

    fn list_settings(&mut self) {
        let decimals = |number| if matches!(number, 11 | 12 | 24 | 25 | 27 | 100..) { 3 } else { 0 };
        self.output
            .extend(self.settings.iter().map(|(&number, value)| format!("${number}={value:.0$}", decimals(number))));
    }

    fn finish(&mut self, line: &str) -> Option<Busy> {
        self.say(line);
        None
    }

    fn say(&mut self, line: &str) {
        self.output.push(line.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends each text and waits that many milliseconds. Returns all that the board said.
    fn dialogue(steps: &[(&str, u32)]) -> String {
        let mut grbl = Grbl::factory_new();
        grbl.take_output();
        for (text, wait) in steps {
            text.bytes().for_each(|byte| grbl.receive(byte));
            (0..*wait).for_each(|_| grbl.tick());
        }
        grbl.take_output().join("; ")
    }

    #[test]
    fn a_move_is_acknowledged_when_queued_and_a_dwell_when_motion_ends() {
        assert_eq!(dialogue(&[("G0 Y-5\nG4 P0\n", 1300)]), "ok");
        assert_eq!(dialogue(&[("G0 Y-5\nG4 P0\n", 1500)]), "ok; ok");
    }

    #[test]
    fn cr_and_lf_each_end_a_line() {
        assert_eq!(dialogue(&[("G90\r\n", 1)]), "ok; ok");
    }

    #[test]
    fn a_question_mark_acts_even_inside_a_comment() {
        assert!(dialogue(&[("G90 (why?)\n", 1)]).starts_with("<Idle|MPos:0.000,0.000,0.000|"));
    }

    #[test]
    fn mistakes_have_their_codes() {
        let long_line = format!("G4 P0.{}\n", "0".repeat(80));
        let said = dialogue(&[("G1 Y2\nG7\n$H\n$20=1\n", 1), (&long_line, 1), ("G0 Y-9\n$$\n", 1)]);
        assert_eq!(said, "error:22; error:20; error:5; error:10; error:11; ok; error:8");
    }

    #[test]
    fn a_reset_in_motion_acknowledges_the_aborted_line_and_locks() {
        let said = dialogue(&[("G0 Y-9\nG4 P0\n", 100), ("\x18", 800), ("G0 Y0\n", 1)]);
        assert_eq!(said, "ok; ALARM:3; ok; ; Grbl 1.1h ['$' for help]; [MSG:'$H'|'$X' to unlock]; error:9");
    }

    #[test]
    fn past_a_soft_limit_only_a_reset_is_heard() {
        let said = dialogue(&[("$22=1\n$20=1\n$J=G91 Y9 F60\nG0 Y9\n", 600), ("?$X\n", 100)]);
        assert_eq!(said, "ok; ok; error:15; ALARM:2; [MSG:Reset to continue]");
    }
}
