//! The device's side of adb over TCP: many streams on one connection, each leading to a service.

mod shell;
mod tools;
mod uiautomator2;

use std::collections::HashMap;
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Phone, http};

const VERSION: u32 = 0x0100_0001;
const MAX_PAYLOAD: usize = 1 << 20;
const IDENTITY: &str =
    "device::ro.product.name=standin;ro.product.model=Stand_in;ro.product.device=standin;features=shell_v2,cmd";

#[derive(Clone)]
struct Link(Arc<Mutex<TcpStream>>);

/// One stream. Only one write may be in flight, so each waits for the server's `OKAY`.
struct Stream {
    link: Link,
    ids: [u32; 2],
    incoming: Receiver<Vec<u8>>,
    unread: Cursor<Vec<u8>>,
    acknowledged: Receiver<()>,
    bytes_per_second: Option<f64>,
    /// When a link of that speed will have carried all that was written.
    busy_until: Instant,
}

pub fn serve(phone: &Phone, mut socket: TcpStream) -> io::Result<()> {
    let link = Link(Arc::new(Mutex::new(socket.try_clone()?)));
    let mut streams: HashMap<u32, (Sender<Vec<u8>>, Sender<()>)> = HashMap::new();
    // Pulling the cable is noticed between messages, so the wait for one is kept short.
    let has_message = |socket: &TcpStream| {
        socket.set_read_timeout(Some(Duration::from_millis(100)))?;
        let outcome = socket.peek(&mut [0]).map(|_| true);
        socket.set_read_timeout(None)?;
        outcome.or_else(|error| if error.kind() == ErrorKind::WouldBlock { Ok(false) } else { Err(error) })
    };
    let mut last_id = 0;
    loop {
        let is_ready = has_message(&socket)?;
        if phone.state().faults.is_unplugged {
            return socket.shutdown(Shutdown::Both);
        } else if !is_ready {
            continue;
        }
        let mut header = [0; 24];
        socket.read_exact(&mut header)?;
        let [_, their_id, our_id, length, ..] = std::array::from_fn::<_, 6, _>(|field| {
            u32::from_le_bytes(header[field * 4..][..4].try_into().expect("four bytes"))
        });
        let mut payload = vec![0; (length as usize).min(MAX_PAYLOAD)];
        socket.read_exact(&mut payload)?;
        match &header[..4] {
            // Kind 3 is the host's public key, which a real phone now asks its owner about.
            b"AUTH" if their_id == 3 => {}
            b"CNXN" | b"AUTH" if phone.state().faults.is_unauthorised => link.send(b"AUTH", [1, 0], &[7; 20])?,
            b"CNXN" => link.send(b"CNXN", [VERSION, MAX_PAYLOAD as u32], IDENTITY.as_bytes())?,
            b"OPEN" => {
                last_id += 1;
                let ((deliver, incoming), (acknowledge, acknowledged)) = (channel(), channel());
                streams.insert(last_id, (deliver, acknowledge));
                let stream = Stream {
                    link: link.clone(),
                    ids: [last_id, their_id],
                    incoming,
                    unread: Cursor::default(),
                    acknowledged,
                    bytes_per_second: phone.state().faults.bytes_per_second,
                    busy_until: Instant::now(),
                };
                let (phone, service) = (phone.clone(), String::from_utf8_lossy(&payload).replace('\0', ""));
                thread::spawn(move || stream.run(&phone, &service));
            }
            b"WRTE" if streams.get(&our_id).is_some_and(|(deliver, _)| deliver.send(payload).is_ok()) => {
                link.send(b"OKAY", [our_id, their_id], &[])?;
            }
            b"OKAY" => _ = streams.get(&our_id).map(|(_, acknowledge)| acknowledge.send(())),
            b"CLSE" => _ = streams.remove(&our_id),
            _ => {}
        }
    }
}

impl Link {
    /// This version of the protocol needs no checksum.
    fn send(&self, command: &[u8; 4], [first, second]: [u32; 2], payload: &[u8]) -> io::Result<()> {
        let command = u32::from_le_bytes(*command);
        let header = [command, first, second, payload.len() as u32, 0, !command].map(u32::to_le_bytes).concat();
        self.0.lock().unwrap().write_all(&[&header, payload].concat())
    }
}

impl Stream {
    fn run(mut self, phone: &Phone, service: &str) -> io::Result<()> {
        let (kind, argument) = service.split_once(':').unwrap_or_default();
        let is_shell = kind == "exec" || kind.starts_with("shell");
        if !is_shell && service != "tcp:6790" {
            return self.link.send(b"CLSE", [0, self.ids[1]], &[]);
        }
        self.link.send(b"OKAY", self.ids, &[])?;
        let outcome = match is_shell {
            true => self.run_shell(phone, argument, kind.contains(",v2")),
            false => http::converse(&mut self, |request| uiautomator2::answer(phone, request)),
        };
        self.link.send(b"CLSE", self.ids, &[]).and(outcome)
    }

    fn run_shell(&mut self, phone: &Phone, command_line: &str, is_framed: bool) -> io::Result<()> {
        let output = shell::run(phone, command_line, self);
        let framed = |channel: u8, data: &[u8]| {
            let frame = |part: &[u8]| [&[channel][..], &(part.len() as u32).to_le_bytes(), part].concat();
            if is_framed { data.chunks(1 << 18).map(frame).collect::<Vec<_>>().concat() } else { data.to_vec() }
        };
        let mut reply = framed(2, output.stderr.as_bytes());
        reply.append(&mut framed(1, &output.stdout));
        if phone.reply_is_cut() {
            self.write_all(&reply[..reply.len() / 2])?;
            return self.link.0.lock().unwrap().shutdown(Shutdown::Both);
        }
        if is_framed && output.keeps_running.is_none() {
            reply.append(&mut framed(3, &[output.status]));
        }
        self.write_all(&reply)?;
        let Some(mut more_output) = output.keeps_running else { return Ok(()) };
        while self.incoming.recv_timeout(Duration::from_millis(100))
            != Err(std::sync::mpsc::RecvTimeoutError::Disconnected)
        {
            self.write_all(&framed(1, more_output(phone).as_bytes()))?;
        }
        Ok(())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = Cursor::new(self.incoming.recv().unwrap_or_default());
        }
        self.unread.read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let part = &data[..data.len().min(MAX_PAYLOAD / 4)];
        if let Some(speed) = self.bytes_per_second {
            self.busy_until = self.busy_until.max(Instant::now()) + Duration::from_secs_f64(part.len() as f64 / speed);
            thread::sleep(self.busy_until.saturating_duration_since(Instant::now()));
        }
        self.link.send(b"WRTE", self.ids, part)?;
        self.acknowledged.recv().map(|()| part.len()).map_err(|_| ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
