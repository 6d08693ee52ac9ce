use std::fs;
use std::io::Write;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::http::header;
use axum::routing::get;
use clap::Args;
use serde_json::json;
use tokio::net::TcpListener;

use super::Outcome;
use crate::output::{self, Format};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
/// The page carries this itself, but its worker gets a policy only from a header.
const POLICY: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/page.policy")), "; frame-ancestors 'none'");

#[derive(Args)]
pub struct Arguments {
    /// The port to listen on, on this computer only; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 7360)]
    port: u16,
    /// Write the page as static files for any web server, instead of serving it
    #[arg(long, value_name = "DIR", conflicts_with = "port")]
    export: Option<PathBuf>,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    match arguments.export {
        Some(folder) => export(&folder, format)?,
        None => tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(serve(arguments.port, format))?,
    }
    Ok(Outcome::Done)
}

fn export(folder: &Path, format: Format) -> Result<()> {
    let is_earlier_export = folder.join("engine_bg.wasm").is_file();
    for path in FILES.iter().map(|(name, _)| folder.join(name)) {
        ensure!(
            is_earlier_export || !path.exists(),
            "{} would be overwritten: export to another folder",
            path.display()
        );
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for (name, content) in FILES {
        let path = folder.join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let names: Vec<_> = FILES.iter().map(|(name, _)| name).collect();
    Ok(output::print(
        format,
        |out| writeln!(out, "Wrote the page to {}. Any web server can host it, under any path.", folder.display()),
        || json!({"folder": folder.to_string_lossy(), "files": names}),
    )?)
}

async fn serve(port: u16, format: Format) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port} (choose another with --port)"))?;
    let url = format!("http://{}/", listener.local_addr()?);
    output::print(
        format,
        |out| writeln!(out, "The repair page is at {url} until you press Ctrl+C."),
        || json!({"url": url}),
    )?;
    Ok(axum::serve(listener, router()).await?)
}

fn router() -> Router {
    FILES.iter().fold(Router::new(), |router, &(name, content)| {
        let headers = [
            (header::CONTENT_TYPE, media_type(name)),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        let file = get(async move || (headers, content));
        let router = if name == "index.html" { router.route("/", file.clone()) } else { router };
        router.route(&format!("/{name}"), file)
    })
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}
