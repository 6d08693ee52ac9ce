//! Assembles the repair page's static files and the HTML report's template.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, str};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;
use wasm_bindgen_cli_support::Bindgen;

use crate::guest;

const STATIC: &str = "../web/static";
const STYLE: &str = "../web/style";
const EXAMPLE: &str = "../examples/notepad";

const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'";

type Files = BTreeMap<String, Vec<u8>>;

/// Writes `page/`, its index `page.rs`, `page.policy` and `report.html` to `OUT_DIR`.
pub fn embed(repairer_rustflags: &str) -> Result<()> {
    let mut files = Files::new();
    // Leptos compiles several times faster, and smaller, with its view types erased.
    files.extend(bind("page", &guest::build("tapmend-page", "page", &[], "--cfg=erase_components")?)?);
    // The worker is built for speed, as the component is.
    files.extend(bind("engine", &guest::build("tapmend-engine", "guest", &[], repairer_rustflags)?)?);
    let sheets = ["base.css", "setup.css", "review.css", "map.css"].map(|name| source(STYLE, name));
    files.insert("style.css".into(), sheets.into_iter().collect::<Result<String>>()?.into());
    for name in ["app.js", "worker.js", "icon.svg"] {
        files.insert(name.into(), source(STATIC, name)?.into());
    }
    files.insert("index.html".into(), source(STATIC, "index.html")?.replace("{{policy}}", POLICY).into());
    files.insert("example.json".into(), example()?.into());
    files.insert("offline.js".into(), service_worker(&files)?.into());

    let out = guest::out_dir()?;
    fs::create_dir_all(out.join("page"))?;
    let mut index = String::new();
    for (name, content) in &files {
        fs::write(out.join("page").join(name), content)?;
        index += &format!("({name:?}, include_bytes!(concat!(env!(\"OUT_DIR\"), \"/page/{name}\"))),");
    }
    fs::write(out.join("page.rs"), format!("&[{index}]"))?;
    fs::write(out.join("page.policy"), POLICY)?;
    Ok(fs::write(out.join("report.html"), report_template(&files)?)?)
}

/// Runs wasm-bindgen, unless it has run since the module was built: it is slow in a build script.
fn bind(name: &str, module: &Path) -> Result<Files> {
    let folder = module.with_extension("bound");
    let stamp = folder.join("done");
    let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    if modified(&stamp) <= modified(module) {
        let mut bindgen = Bindgen::new();
        bindgen.input_path(module).out_name(name).web(true)?.omit_default_module_path(false);
        bindgen.remove_name_section(true).remove_producers_section(true).generate(&folder)?;
        fs::write(stamp, name)?;
    }
    let read = |name: String| Ok((name.clone(), fs::read(folder.join(name))?));
    [format!("{name}.js"), format!("{name}_bg.wasm")].into_iter().map(read).collect()
}

/// The example's files in base64, by path, so that one request brings them all.
fn example() -> Result<String> {
    println!("cargo::rerun-if-changed={EXAMPLE}");
    let mut members = Vec::new();
    for entry in WalkDir::new(EXAMPLE).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(EXAMPLE)?.to_string_lossy().replace('\\', "/");
            members.push(format!(r#""notepad/{path}": "{}""#, BASE64_STANDARD.encode(fs::read(entry.path())?)));
        }
    }
    Ok(format!("{{{}}}", members.join(",")))
}

fn service_worker(files: &Files) -> Result<String> {
    let build = files.values().fold(Sha256::new(), Digest::chain_update).finalize();
    let names: Vec<&str> = files.keys().map(String::as_str).collect();
    Ok(source(STATIC, "offline.js")?.replace("{{build}}", &format!("{build:x}")).replace("{{files}}", &names.join(" ")))
}

/// Everything but the findings, which take the place of `{{report}}`. Only this script and this style may run.
fn report_template(files: &Files) -> Result<String> {
    let script = format!("{}\n{}", str::from_utf8(&files["page.js"])?, source(STATIC, "report.js")?);
    let style = str::from_utf8(&files["style.css"])?;
    let [script_hash, style_hash] = [&script, style].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{script_hash}' 'wasm-unsafe-eval'; style-src 'sha256-{style_hash}'; \
         img-src data:; base-uri 'none'; form-action 'none'"
    );
    Ok(source(STATIC, "report.html")?
        .replace("{{policy}}", &policy)
        .replace("{{icon}}", &BASE64_STANDARD.encode(&files["icon.svg"]))
        .replace("{{style}}", style)
        .replace("{{script}}", &script)
        .replace("{{page}}", &BASE64_STANDARD.encode(&files["page_bg.wasm"])))
}

/// A browser hashes inline text with LF line ends, whatever the checkout has.
fn source(folder: &str, name: &str) -> Result<String> {
    println!("cargo::rerun-if-changed={folder}/{name}");
    Ok(fs::read_to_string(Path::new(folder).join(name))?.replace("\r\n", "\n"))
}
