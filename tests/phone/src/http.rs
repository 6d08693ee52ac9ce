//! Just enough of a TCP and HTTP server, with replies that can be broken on purpose.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use serde_json::Value;

/// A loopback port that is open until this is dropped.
pub struct Listener {
    pub address: SocketAddr,
    is_closed: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

pub struct Request {
    pub method: String,
    pub path: String,
    pub body: Vec<u8>,
}

pub enum Reply {
    Whole(u16, &'static str, Vec<u8>),
    /// The connection drops after the headers.
    Cut,
    /// The parts of a multipart stream, until the client leaves.
    Parts(&'static str, Box<dyn Iterator<Item = Vec<u8>>>),
}

impl Listener {
    pub(crate) fn start(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let (address, is_closed) = (socket.local_addr().expect("a bound port"), Arc::new(AtomicBool::new(false)));
        let (serve, closed) = (Arc::new(serve), is_closed.clone());
        let acceptor = thread::spawn(move || {
            for connection in socket.incoming().take_while(|_| !closed.load(Ordering::SeqCst)).flatten() {
                let serve = serve.clone();
                thread::spawn(move || connection.set_nodelay(true).and_then(|()| serve(connection)));
            }
        });
        Self { address, is_closed, acceptor: Some(acceptor) }
    }

    pub(crate) fn http(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(move |socket| converse(socket, &answer))
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        if let (Ok(_wake_up), Some(acceptor)) = (TcpStream::connect(self.address), self.acceptor.take()) {
            let _ = acceptor.join();
        }
    }
}

impl Request {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

pub fn converse(connection: impl Read + Write, answer: impl Fn(&Request) -> Reply) -> io::Result<()> {
    let mut connection = BufReader::new(connection);
    while let Some(request) = read_request(&mut connection)? {
        let out = connection.get_mut();
        let head = |status, kind| format!("HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nCache-Control: no-store\r\n");
        match answer(&request) {
            Reply::Whole(status, kind, body) => {
                let head = format!("{}Content-Length: {}\r\n\r\n", head(status, kind), body.len());
                out.write_all(&[head.as_bytes(), &body].concat())?;
            }
            Reply::Cut => return write!(out, "{}Content-Length: 99\r\n\r\n{{", head(200, "application/json")),
            Reply::Parts(kind, mut parts) => {
                write!(out, "{}Connection: close\r\n\r\n", head(200, kind))?;
                return parts.try_for_each(|part| out.write_all(&part));
            }
        }
    }
    Ok(())
}

fn read_request(connection: &mut impl BufRead) -> io::Result<Option<Request>> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if connection.read_until(b'\n', &mut head)? == 0 {
            return Ok(None);
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let length = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let mut body = vec![0; length.and_then(|header| str::from_utf8(header.value).ok()?.parse().ok()).unwrap_or(0)];
    connection.read_exact(&mut body)?;
    let path = parsed.path.and_then(|target| target.split('?').next()).unwrap_or_default().to_owned();
    Ok(Some(Request { method: parsed.method.unwrap_or_default().to_owned(), path, body }))
}
