//! Times a screenshot, decoded to pixels, plus a tap: tapmend against adbutils, through one real adb server to one
//! stand-in phone that serves ready-made frames at the speed of USB 2. The two take turns, so load hits both alike.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use tapmend_devices::{Device, Options, PixelPoint};
use tapmend_phone::{AdbServer, Phone, Slides};

/// What USB 2 carries in practice.
const BYTES_PER_SECOND: f64 = 35e6;

#[derive(Parser)]
struct Arguments {
    /// Screenshots at a phone's full resolution
    #[arg(required = true)]
    screens: Vec<PathBuf>,
    /// Steps on each screen
    #[arg(long, default_value_t = 10)]
    steps: usize,
    /// How long the phone takes to compress a PNG
    #[arg(long, default_value_t = 0)]
    png_ms: u64,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let phone = Phone::new(Slides::with_squares(&[[100, 100]]));
    phone.state().faults.bytes_per_second = Some(BYTES_PER_SECOND);
    phone.state().faults.png_time = Duration::from_millis(arguments.png_ms);
    let (server, port) = (AdbServer::start(), phone.serve_adb());
    let serial = server.attach(&port);
    let options = Options { adb_port: server.port, ..Options::default() };
    let mut device = Device::open(&format!("adb:{serial}").parse()?, &options)?;

    let mut peer = Command::new("python3");
    peer.args(["-c", include_str!("adbutils_steps.py"), &server.port.to_string(), &serial]);
    let mut peer = peer.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut orders = peer.stdin.take().context("no pipe")?;
    let mut answers = BufReader::new(peer.stdout.take().context("no pipe")?).lines();

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for path in &arguments.screens {
        // As `screencap -p` writes it: with alpha, at zlib's usual level.
        let (screen, mut png) = (image::load_from_memory(&std::fs::read(path)?)?.into_rgba8(), Vec::new());
        screen.write_with_encoder(PngEncoder::new_with_quality(
            &mut png,
            CompressionType::Default,
            FilterType::Adaptive,
        ))?;
        phone.state().update(Slides::from_pngs(vec![png]));
        phone.state().launch();
        for _ in 0..arguments.steps {
            let started = Instant::now();
            let seen = device.screenshot()?.image;
            device.tap(PixelPoint { x: 100.0, y: 200.0 })?;
            ours.push(started.elapsed().as_secs_f64() * 1000.0);
            ensure!(seen == screen, "the screenshot differs from {}", path.display());

            writeln!(orders, "{} {}", screen.width(), screen.height())?;
            theirs.push(answers.next().context("adbutils stopped; `pip install adbutils==2.12.0`")??.parse()?);
        }
    }
    drop(orders);
    peer.wait()?;
    ensure!(phone.state().touches.len() == ours.len() + theirs.len(), "a tap was lost");

    let [ours, theirs] = [ours, theirs].map(|mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        [times.iter().sum::<f64>() / times.len() as f64, times[times.len() / 2]]
    });
    for (name, index) in [("mean", 0), ("median", 1)] {
        let (ours, theirs) = (ours[index], theirs[index]);
        println!("{name:6}  tapmend {ours:.1} ms  adbutils {theirs:.1} ms  ratio {:.2}", theirs / ours);
    }
    Ok(())
}
