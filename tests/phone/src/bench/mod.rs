//! Phones on a white board, under a pen plotter and a camera.

mod camera;
mod grbl;
mod layout;

use std::fs::File;
use std::io::{Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

pub use grbl::Grbl;

use crate::http::{Listener, Reply};
use crate::{Phone, Touch};
use camera::Camera;
use layout::Layout;

/// A pen on the Z axis meets the glass this far below its resting height.
const CONTACT_DEPTH_MM: f64 = 2.0;
/// The belts give a little, so the pen lands up to this far from where it was sent.
const SLACK_MM: f64 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct Design {
    pub tilt_degrees: f64,
    /// Decides which way the camera leans, how it is rolled, and its noise.
    pub seed: u64,
    /// The pen is lowered by the spindle output, not by the Z axis.
    pub has_servo: bool,
    pub has_switches: bool,
    /// Otherwise the arm moves in no time, though the phone still feels contacts of the right length.
    pub moves_in_real_time: bool,
}

/// Each strikes when the pen next touches the glass.
#[derive(Clone, Copy, Debug)]
pub enum ArmFault {
    LimitSwitch,
    PowerDip,
    Unplugged,
    Silent,
}

pub struct Bench {
    /// The path of the serial port.
    pub port: String,
    camera_server: Listener,
    world: Arc<Mutex<World>>,
}

struct World {
    design: Design,
    phones: Vec<Phone>,
    layout: Layout,
    camera: Camera,
    camera_is_off: bool,
    grbl: Grbl,
    fault: Option<ArmFault>,
    is_silent: bool,
    is_unplugged: bool,
    /// Where on the board, and when, the pen came down.
    contact: Option<([f64; 2], u64)>,
    strays: usize,
    random: fastrand::Rng,
}

impl Bench {
    /// Screens are 68 mm wide.
    pub const PIXELS_PER_MM: f64 = 720.0 / layout::SCREEN_MM[0];

    pub fn new(phones: &[Phone], design: Design) -> Self {
        let mut grbl = Grbl::factory_new();
        grbl.has_switches = design.has_switches;
        grbl.settings.extend([
            (22, f64::from(design.has_switches)),
            (110, 9000.0),
            (111, 9000.0),
            (120, 900.0),
            (121, 900.0),
        ]);
        let world = Arc::new(Mutex::new(World {
            design,
            phones: phones.to_vec(),
            layout: Layout::new(phones.len()),
            camera: Camera::new(design.tilt_degrees, design.seed),
            camera_is_off: false,
            grbl,
            fault: None,
            is_silent: false,
            is_unplugged: false,
            contact: None,
            strays: 0,
            random: fastrand::Rng::with_seed(design.seed),
        }));
        let (board_end, port) = pseudo_terminal().expect("a pseudo-terminal");
        let (wired, filmed) = (Arc::downgrade(&world), Arc::downgrade(&world));
        thread::spawn(move || run_board(board_end, &wired));
        let camera_server = Listener::http(move |request| film(&filmed, request.path == "/stream"));
        Self { port, camera_server, world }
    }

    pub fn snapshot_url(&self) -> String {
        self.camera_server.url() + "/snapshot"
    }

    pub fn stream_url(&self) -> String {
        self.camera_server.url() + "/stream"
    }

    /// The arm's exact position over each marker block.
    pub fn markers(&self) -> Vec<[f64; 2]> {
        self.world().layout.markers.iter().map(|&marker| layout::to_arm(marker)).collect()
    }

    pub fn pen_is_down(&self) -> bool {
        self.world().contact.is_some()
    }

    /// Millimetres from where the arm stood at first.
    pub fn pen_position(&self) -> [f64; 2] {
        let [x, y, _] = self.world().grbl.on_table();
        [x, y]
    }

    /// How often the pen touched anything but a screen.
    pub fn strays(&self) -> usize {
        self.world().strays
    }

    pub fn inject(&self, fault: ArmFault) {
        self.world().fault = Some(fault);
    }

    pub fn push_arm_to_rest(&self) {
        let grbl = &mut self.world().grbl;
        grbl.zero = grbl.position.map(|position| -position);
    }

    pub fn switch_camera_off(&self, is_off: bool) {
        self.world().camera_is_off = is_off;
    }

    pub fn knock_camera(&self, tilt_degrees: f64, seed: u64) {
        self.world().camera = Camera::new(tilt_degrees, seed);
    }

    pub fn slide_phone(&self, index: usize, by_mm: [f64; 2]) {
        let world = &mut *self.world();
        let place = &mut world.layout.phones[index];
        *place = [place[0] + by_mm[0], place[1] + by_mm[1]];
        world.camera.forget_board();
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }
}

fn pseudo_terminal() -> rustix::io::Result<(File, String)> {
    let board_end = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&board_end, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&board_end)?;
    pty::unlockpt(&board_end)?;
    let mut modes = termios::tcgetattr(&board_end)?;
    modes.make_raw();
    termios::tcsetattr(&board_end, OptionalActions::Now, &modes)?;
    let path = pty::ptsname(&board_end, Vec::new())?.to_string_lossy().into_owned();
    // Once the port has been opened and closed, the board's end reports a hang-up whenever nobody holds it.
    rustix::fs::open(&path, rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY, rustix::fs::Mode::empty())?;
    Ok((board_end.into(), path))
}

fn run_board(mut wire: File, world: &Weak<Mutex<World>>) -> Option<()> {
    let (mut is_open, mut clock) = (false, Instant::now());
    loop {
        let mut waiting = [PollFd::new(&wire, PollFlags::IN)];
        let _ = poll(&mut waiting, Some(&Timespec { tv_sec: 0, tv_nsec: 5_000_000 }));
        let events = waiting[0].revents();
        let mut received = [0; 256];
        let length = if events.contains(PollFlags::IN) { wire.read(&mut received).unwrap_or(0) } else { 0 };
        let was_open = std::mem::replace(&mut is_open, !events.contains(PollFlags::HUP));
        if !is_open || !was_open {
            thread::sleep(Duration::from_millis(if is_open { 50 } else { 5 }));
        }
        let world = world.upgrade()?;
        let world = &mut *world.lock().ok()?;
        // Opening the port restarts the board, as it does an Arduino, whose boot loader swallows what is sent meanwhile.
        if is_open && !was_open {
            world.grbl.power_up();
            let _ = termios::tcflush(&wire, termios::QueueSelector::IFlush);
        } else {
            received[..length].iter().for_each(|&byte| world.grbl.receive(byte));
        }
        let elapsed = clock.elapsed().as_millis() as u64;
        clock += Duration::from_millis(elapsed);
        let mut budget = if world.design.moves_in_real_time { elapsed } else { u64::MAX };
        loop {
            let said: String = world.grbl.take_output().iter().map(|line| format!("{line}\r\n")).collect();
            if is_open && !world.is_silent {
                let _ = wire.write_all(said.as_bytes());
            }
            if world.is_unplugged {
                return None;
            } else if budget == 0 || !world.grbl.has_work() {
                break;
            }
            world.grbl.tick();
            world.follow_pen();
            budget -= 1;
        }
    }
}

impl World {
    fn follow_pen(&mut self) {
        let [x, y, z] = self.grbl.on_table();
        let is_down = if self.design.has_servo { self.grbl.spindle_is_on } else { z <= -CONTACT_DEPTH_MM };
        let here = layout::to_board([x, y]);
        match (self.contact, is_down) {
            (None, true) => {
                self.contact = Some((here, self.grbl.now_ms));
                match self.fault.take() {
                    Some(ArmFault::LimitSwitch) => self.grbl.raise_alarm(1),
                    Some(ArmFault::PowerDip) => self.grbl.power_up(),
                    Some(ArmFault::Unplugged) => self.is_unplugged = true,
                    Some(ArmFault::Silent) => self.is_silent = true,
                    None => {}
                }
            }
            (Some((start, since)), false) => {
                self.contact = None;
                let slack = [(); 2].map(|()| (self.random.f64() * 2.0 - 1.0) * SLACK_MM);
                let [from, to] = [start, here].map(|[x, y]| self.layout.on_screen([x + slack[0], y + slack[1]]));
                let duration = Duration::from_millis(self.grbl.now_ms - since);
                match from.zip(to) {
                    Some(((index, from), (_, to))) => {
                        let phone = &mut *self.phones[index].state();
                        let [from, to] =
                            [from, to].map(|share| layout::as_turned(share, phone.quarter_turns, phone.size()));
                        phone.touch(Touch { from, to, duration });
                    }
                    None => self.strays += 1,
                }
            }
            _ => {}
        }
    }

    fn photograph(&mut self) -> Option<Vec<u8>> {
        let screens = self.phones.iter().map(|phone| {
            let state = &mut *phone.state();
            (state.frame(), state.quarter_turns)
        });
        let [x, y, _] = self.grbl.on_table();
        (!self.camera_is_off).then(|| self.camera.photograph(&self.layout, screens.collect(), layout::to_board([x, y])))
    }
}

/// The stream's parts are marked as WebDriverAgent marks them, without the two extra dashes.
fn film(world: &Weak<Mutex<World>>, as_stream: bool) -> Reply {
    let world = world.clone();
    let photograph = move || world.upgrade()?.lock().ok()?.photograph();
    if !as_stream {
        return photograph().map_or(Reply::Cut, |jpeg| Reply::Whole(200, "image/jpeg", jpeg));
    }
    let parts = std::iter::from_fn(move || {
        thread::sleep(Duration::from_millis(60));
        let jpeg = photograph()?;
        let head = format!("--BoundaryString\r\nContent-type: image/jpeg\r\nContent-Length: {}\r\n\r\n", jpeg.len());
        Some([head.as_bytes(), &jpeg, b"\r\n\r\n"].concat())
    });
    Reply::Parts("multipart/x-mixed-replace; boundary=--BoundaryString", Box::new(parts))
}
