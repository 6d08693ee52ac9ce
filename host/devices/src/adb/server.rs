//! The adb server's socket protocol. The server is the user's, so it is never started, stopped or replaced.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::error::excerpt;
use crate::frame::MAX_REPLY_BYTES;
use crate::{Error, Options, Result};

#[derive(Clone, Copy)]
pub struct Server {
    port: u16,
    pub(super) timeout: Duration,
}

/// One line of `adb devices -l`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Attached {
    pub serial: String,
    /// `device` when it is ready.
    pub state: String,
    pub model: Option<String>,
}

pub(super) struct Output {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub status: u8,
}

impl Server {
    pub fn new(options: &Options) -> Self {
        Self { port: options.adb_port, timeout: options.timeout }
    }

    pub fn devices(&self) -> Result<Vec<Attached>> {
        Ok(self.query("host:devices-l")?.lines().filter_map(Attached::parse).collect())
    }

    pub(super) fn allowing(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub(super) fn query(&self, request: &str) -> Result<String> {
        let mut socket = self.dial()?;
        let answer = socket.request(request).and_then(|accepted| match accepted {
            Ok(()) => socket.read_text().map(Ok),
            Err(reason) => Ok(Err(reason)),
        });
        answer.map_err(|error| self.unanswered(&error))?.map_err(|reason| Error::Refused(excerpt(&reason)))
    }

    /// Runs a command line over shell v2, which keeps stderr out of the data and reports the exit status.
    pub(super) fn shell(&self, serial: &str, command: &str) -> Result<Output> {
        let mut socket = self.open(serial, &format!("shell,v2,raw:{command}"))?;
        socket.read_output().map_err(|error| self.broken(serial, &error))
    }

    /// Runs a command line that reads `input`, and returns all that it prints.
    pub(super) fn feed(&self, serial: &str, command: &str, input: &mut impl Read) -> Result<String> {
        let mut socket = self.open(serial, &format!("exec:{command}"))?;
        // A device that declines early stops reading, and its reason matters more than our failed write.
        let sent = io::copy(input, &mut socket);
        let mut answer = String::new();
        let received = socket.take(1 << 20).read_to_string(&mut answer);
        if answer.is_empty() {
            let error = sent.err().or(received.err()).unwrap_or_else(|| ErrorKind::UnexpectedEof.into());
            return Err(self.broken(serial, &error));
        }
        Ok(answer)
    }

    fn open(&self, serial: &str, service: &str) -> Result<Socket> {
        let mut socket = self.dial()?;
        let bound = socket.request(&format!("host:transport:{serial}")).map_err(|error| self.unanswered(&error))?;
        bound.map_err(|reason| unavailable(serial, &reason))?;
        let opened = socket.request(service).map_err(|error| self.broken(serial, &error))?;
        opened.map_err(|reason| Error::Lost(format!("{serial} dropped the request ({})", excerpt(&reason))))?;
        Ok(socket)
    }

    fn dial(&self) -> Result<Socket> {
        let stream = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, self.port).into(), self.timeout);
        let stream = stream.and_then(|stream| stream.set_nodelay(true).map(|()| stream)).map_err(|_| {
            Error::Unreachable(format!("no adb server is listening on port {}; run `adb start-server`", self.port))
        })?;
        Ok(Socket { stream, deadline: Instant::now() + self.timeout })
    }

    fn unanswered(&self, error: &io::Error) -> Error {
        Error::Unreachable(format!("the adb server on port {} did not answer: {error}", self.port))
    }

    fn broken(&self, serial: &str, error: &io::Error) -> Error {
        Error::Lost(match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => format!("{serial} did not answer in {:?}", self.timeout),
            ErrorKind::InvalidData => format!("{serial} sent a bad reply: {error}"),
            _ => format!("{serial} was disconnected"),
        })
    }
}

/// Explains a device's state, or the server's reason for not reaching it.
pub(super) fn unavailable(serial: &str, reason: &str) -> Error {
    let says = |word| reason.contains(word);
    if says("not found") {
        Error::Unreachable(format!("{serial} is not attached; check its cable and `tapmend device list`"))
    } else if says("unauthorized") {
        Error::Refused(format!("{serial} is unauthorised; unlock it and allow USB debugging from this computer"))
    } else if says("permissions") {
        Error::Refused(format!("this user may not open {serial}; install Android's udev rules and join `plugdev`"))
    } else if says("offline") || says("authorizing") || says("connecting") {
        Error::Unreachable(format!("{serial} is offline; plug it in again, or check its network"))
    } else {
        Error::Refused(format!("{serial} is not ready: {}", excerpt(reason)))
    }
}

impl Attached {
    fn parse(line: &str) -> Option<Self> {
        let (serial, rest) = line.split_once(char::is_whitespace)?;
        // The only state with spaces goes on to give advice.
        let state = if rest.contains("no permissions") { "no permissions" } else { rest.split_whitespace().next()? };
        let model = rest.split_whitespace().find_map(|word| word.strip_prefix("model:"));
        Some(Self { serial: serial.to_owned(), state: state.to_owned(), model: model.map(str::to_owned) })
    }

    /// Why the device cannot be used, and what to do about it.
    pub fn problem(&self) -> Option<Error> {
        (self.state != "device").then(|| unavailable(&self.serial, &self.state))
    }
}

/// A connection with one deadline for the whole request, so that a trickle cannot keep it open.
struct Socket {
    stream: TcpStream,
    deadline: Instant,
}

impl Socket {
    fn request(&mut self, request: &str) -> io::Result<Result<(), String>> {
        let length = u16::try_from(request.len()).map_err(|_| bad_data("the request is too long"))?;
        self.write_all(format!("{length:04x}{request}").as_bytes())?;
        match &self.read_array()? {
            b"OKAY" => Ok(Ok(())),
            b"FAIL" => self.read_text().map(Err),
            _ => Err(bad_data("this is not the adb protocol")),
        }
    }

    fn read_text(&mut self) -> io::Result<String> {
        let length = usize::from_str_radix(&String::from_utf8_lossy(&self.read_array::<4>()?), 16);
        let mut text = vec![0; length.map_err(|_| bad_data("this is not the adb protocol"))?];
        self.read_exact(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn read_output(&mut self) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        loop {
            let [channel, length @ ..] = self.read_array::<5>()?;
            let length = u32::from_le_bytes(length) as usize;
            if stdout.len() + stderr.len() + length > MAX_REPLY_BYTES {
                return Err(bad_data("the output is too long"));
            }
            if channel == 3 {
                let [status] = self.read_array()?;
                return Ok(Output { stdout, stderr: String::from_utf8_lossy(&stderr).into_owned(), status });
            }
            let buffer = if channel == 1 { &mut stdout } else { &mut stderr };
            let start = buffer.len();
            buffer.resize(start + length, 0);
            self.read_exact(&mut buffer[start..])?;
        }
    }

    fn read_array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(Some(left)) }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.set_read_timeout(self.time_left()?)?;
        self.stream.read(buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(self.time_left()?)?;
        self.stream.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

fn bad_data(reason: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason)
}

impl Output {
    /// Android's tools are careless about which stream they complain on.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned() + &self.stderr
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_may_hold_spaces() {
        let line = "R58M   no permissions (user in plugdev group); see [http://example] usb:1-2 transport_id:3";
        assert!(Attached::parse(line).unwrap().problem().unwrap().to_string().contains("udev"));
        let ready = Attached::parse("10.0.0.7:5555  device product:p model:Pixel_8 device:d").unwrap();
        assert_eq!((ready.problem(), ready.model.as_deref()), (None, Some("Pixel_8")));
    }
}
