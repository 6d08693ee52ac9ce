//! Frames from an MJPEG stream, a snapshot URL, or a local camera through ffmpeg.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use image::RgbaImage;
use url::Url;

use crate::address::without_secrets;
use crate::{Error, Result, frame, webdriver};

const MAX_FRAME_BYTES: u64 = 32 << 20;
/// Frames are kept so that timing a response misses none, however slowly they are examined.
const KEPT_FOR: Duration = Duration::from_secs(5);
const MAX_KEPT_BYTES: usize = 128 << 20;
/// A stream is opened afresh this often, which frees the thread of one that has stalled.
const STREAM_LIFE: Duration = Duration::from_secs(600);

pub struct Camera {
    source: Source,
    timeout: Duration,
    stream: Option<Stream>,
}

enum Source {
    Url(Url),
    /// The name that ffmpeg knows the camera by, and perhaps a size to ask for.
    Local(String, Option<String>),
}

struct Stream {
    recent: Arc<(Mutex<Recent>, Condvar)>,
    ffmpeg: Option<Child>,
}

#[derive(Default)]
struct Recent {
    frames: VecDeque<(Instant, Vec<u8>)>,
    has_ended: bool,
}

impl Camera {
    /// `source` is an http URL, or a local camera such as `/dev/video0` or `/dev/video0@1920x1080`.
    pub fn new(source: &str, timeout: Duration) -> Self {
        let source = match (Url::parse(source), source.rsplit_once('@')) {
            (Ok(url), _) if url.has_host() => Source::Url(url),
            (_, Some((name, size))) => Source::Local(name.to_owned(), Some(size.to_owned())),
            _ => Source::Local(source.to_owned(), None),
        };
        Self { source, timeout, stream: None }
    }

    /// The first frame to arrive after `moment`, and when it arrived.
    pub fn frame_after(&mut self, moment: Instant) -> Result<(Instant, RgbaImage)> {
        thread::sleep(moment.saturating_duration_since(Instant::now()));
        let (arrived, encoded) = match self.stream.as_ref().filter(|stream| !stream.has_ended()) {
            Some(_) => self.streamed_after(moment)?,
            None => self.open(moment)?,
        };
        Ok((arrived, frame::decode(&encoded)?))
    }

    fn open(&mut self, moment: Instant) -> Result<(Instant, Vec<u8>)> {
        self.stream = None;
        let url = match &self.source {
            Source::Url(url) => url,
            Source::Local(name, size) => {
                let mut ffmpeg = start_ffmpeg(name, size.as_deref())?;
                self.stream = Some(Stream::follow(ffmpeg.stdout.take().expect("stdout is piped"), Some(ffmpeg)));
                return self.streamed_after(moment);
            }
        };
        let request = webdriver::agent(url, self.timeout).get(url.as_str()).config();
        let request = request.timeout_recv_response(Some(self.timeout)).timeout_recv_body(Some(STREAM_LIFE)).build();
        let response = request.call().map_err(|error| self.failure(&format!("cannot be reached ({error})")))?;
        if !response.status().is_success() {
            return Err(Error::Refused(self.failure(&format!("answered {}", response.status())).to_string()));
        }
        // A snapshot is read as a stream of one frame.
        let is_snapshot = response.body().mime_type().is_some_and(|kind| kind.starts_with("image/"));
        self.stream = Some(Stream::follow(response.into_body().into_reader(), None));
        let frame = self.streamed_after(moment);
        self.stream.take_if(|_| is_snapshot);
        frame
    }

    fn streamed_after(&mut self, moment: Instant) -> Result<(Instant, Vec<u8>)> {
        let frame = self.stream.as_ref().and_then(|stream| stream.first_after(moment, self.timeout));
        frame.ok_or_else(|| {
            self.stream = None;
            self.failure("sent no JPEG picture; check that it is on and not in use")
        })
    }

    fn failure(&self, what: &str) -> Error {
        Error::BadCapture(match &self.source {
            Source::Url(url) => format!("the camera at {} {what}", without_secrets(url)),
            Source::Local(name, _) => format!("the camera {name} {what}"),
        })
    }
}

fn start_ffmpeg(name: &str, size: Option<&str>) -> Result<Child> {
    let (system, input) = match std::env::consts::OS {
        "macos" => (["-f", "avfoundation", "-framerate", "30"].as_slice(), name.to_owned()),
        "windows" => (["-f", "dshow"].as_slice(), format!("video={name}")),
        _ => (["-f", "v4l2"].as_slice(), name.to_owned()),
    };
    let mut command = Command::new("ffmpeg");
    command
        .args(["-nostdin", "-fflags", "nobuffer"])
        .args(system)
        .args(size.iter().flat_map(|size| ["-video_size", size]));
    command.args(["-i", &input, "-vsync", "0", "-f", "mjpeg", "-q:v", "3", "-"]);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(|error| {
        Error::Invalid(format!("a local camera is read through ffmpeg, which did not start ({error}); install it"))
    })
}

impl Stream {
    fn follow(source: impl Read + Send + 'static, ffmpeg: Option<Child>) -> Self {
        let recent = Arc::<(Mutex<Recent>, Condvar)>::default();
        let wanted = Arc::downgrade(&recent);
        thread::spawn(move || {
            let mut source = BufReader::new(source);
            loop {
                let frame = next_jpeg(&mut source);
                let Some(shared) = wanted.upgrade() else { return };
                let mut recent = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                recent.add(frame.ok());
                shared.1.notify_all();
                if recent.has_ended {
                    return;
                }
            }
        });
        Self { recent, ffmpeg }
    }

    fn has_ended(&self) -> bool {
        self.recent.0.lock().map_or(true, |recent| recent.has_ended)
    }

    fn first_after(&self, moment: Instant, timeout: Duration) -> Option<(Instant, Vec<u8>)> {
        let (recent, arrival) = &*self.recent;
        let is_later = |(arrived, _): &&(Instant, Vec<u8>)| *arrived > moment;
        let must_wait = |recent: &mut Recent| !recent.has_ended && recent.frames.back().filter(is_later).is_none();
        let (recent, _) = arrival.wait_timeout_while(recent.lock().ok()?, timeout, must_wait).ok()?;
        recent.frames.iter().find(is_later).cloned()
    }
}

impl Recent {
    fn add(&mut self, frame: Option<Vec<u8>>) {
        let Some(frame) = frame else {
            self.has_ended = true;
            return;
        };
        let room = (MAX_KEPT_BYTES / frame.len()).max(1);
        while self.frames.len() >= room || self.frames.front().is_some_and(|(arrived, _)| arrived.elapsed() > KEPT_FOR)
        {
            self.frames.pop_front();
        }
        self.frames.push_back((Instant::now(), frame));
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Some(ffmpeg) = &mut self.ffmpeg {
            let _ = ffmpeg.kill();
            let _ = ffmpeg.wait();
        }
    }
}

/// Frames are cut by JPEG's own markers, since servers disagree on how to write a multipart boundary.
fn next_jpeg(source: &mut impl BufRead) -> io::Result<Vec<u8>> {
    const START: u8 = 0xd8;
    const END: u8 = 0xd9;
    let mut source = source.take(MAX_FRAME_BYTES);
    let mut jpeg = Vec::new();
    let mut has_started = false;
    loop {
        source.read_until(0xff, &mut jpeg)?;
        let mut marker = [0xff];
        while marker == [0xff] {
            source.read_exact(&mut marker)?;
        }
        jpeg.extend(marker);
        match marker[0] {
            START => (jpeg, has_started) = (vec![0xff, START], true),
            END if has_started => return Ok(jpeg),
            // A segment is copied by its length, because it may hold a thumbnail with markers of its own.
            0xc0..=0xcf | 0xda..=0xfe if has_started => {
                let mut length = [0; 2];
                source.read_exact(&mut length)?;
                jpeg.extend(length);
                source.by_ref().take(u16::from_be_bytes(length).saturating_sub(2).into()).read_to_end(&mut jpeg)?;
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_cut_whatever_lies_between_and_within_them() {
        let jpeg = b"\xff\xd8\xff\xe1\x00\x06\xff\xd8\xff\xd9\xff\xda\x00\x02ab\xff\x00\xff\xd0c\xff\xd9".as_slice();
        let stream = [b"tail\xff\xd9--BoundaryString\r\n\r\n", jpeg, jpeg, &jpeg[..15]].concat();
        let mut stream = stream.as_slice();
        assert_eq!(next_jpeg(&mut stream).unwrap(), jpeg);
        assert_eq!(next_jpeg(&mut stream).unwrap(), jpeg);
        assert!(next_jpeg(&mut stream).is_err());
    }
}
