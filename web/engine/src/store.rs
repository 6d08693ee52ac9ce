//! The files that the user handed in, as one tree. Their content stays with the browser until it is wanted.

use std::collections::BTreeMap;
use std::ops::Bound;

use js_sys::{Array, Uint8Array};
use tapmend_types::files::Fault;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use crate::archive::{self, Member};
use crate::{Browser, paths};

enum Content {
    /// The page's number for a file that it holds.
    Handle(u32),
    Zipped(Member),
}

#[derive(Default)]
pub struct Store {
    files: BTreeMap<String, Content>,
}

impl Store {
    /// Adds one drop under a single new name, and returns that name. A dropped zip is opened in place.
    pub async fn add(&mut self, browser: &Browser, dropped: Vec<(String, u32)>) -> Result<String, Fault> {
        let mut files = Vec::new();
        for (path, handle) in dropped {
            if paths::parent(&path).is_empty() && paths::has_extension(&path, &["zip"]) {
                files.extend(unzip(browser, &path, handle).await?);
            } else {
                files.push((path, Content::Handle(handle)));
            }
        }
        files.retain(|(path, _)| !is_clutter(path));
        if files.is_empty() {
            return Err(Fault::new("There are no files in that folder."));
        }
        let (top, skipped) = shared_top(&files).map_or(("your files".to_owned(), 0), |top| (top.to_owned(), top.len()));
        let is_free = |name: &String| self.under(name).next().is_none();
        let mut names = std::iter::once(top.clone()).chain((2..).map(|number| format!("({number}) {top}")));
        let top = names.find(is_free).unwrap_or_default();
        let separator = if skipped == 0 { "/" } else { "" };
        self.files
            .extend(files.into_iter().map(|(path, file)| (format!("{top}{separator}{}", &path[skipped..]), file)));
        Ok(top)
    }

    pub fn remove(&mut self, top: &str) {
        self.files.retain(|path, _| !paths::is_within(path, top));
    }

    /// Every file that is not hidden.
    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.keys().map(String::as_str).filter(|file| !paths::is_hidden(&file[paths::top(file).len()..]))
    }

    /// The file at `path`, or the files below it that are not hidden.
    pub fn listed<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        self.under(path).filter(move |file| !paths::is_hidden(&file[path.len()..]))
    }

    fn under<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        let from_path = self.files.range::<str, _>((Bound::Included(path), Bound::Unbounded));
        let with_prefix = from_path.map(|(file, _)| file.as_str()).take_while(move |file| file.starts_with(path));
        with_prefix.filter(move |file| paths::is_within(file, path))
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Each file's content, or none where there is no such file. The browser starts reading at once.
    pub fn read(
        &self,
        browser: &Browser,
        paths: Vec<String>,
    ) -> impl Future<Output = Result<Vec<Option<Vec<u8>>>, Fault>> {
        let handles = paths.iter().filter_map(|path| match self.files.get(path) {
            Some(Content::Handle(handle)) => Some(*handle),
            _ => None,
        });
        let reading = read_handles(browser, handles.collect());
        async move {
            let mut read = reading.await?;
            let content = |path: &String| match self.files.get(path) {
                None => Ok(None),
                Some(Content::Handle(_)) => Ok(read.next()),
                Some(Content::Zipped(member)) => {
                    member.read().map(Some).map_err(|error| Fault::new(format!("{path}: {error}")))
                }
            };
            paths.iter().map(content).collect()
        }
    }
}

/// The zip's files, in the one folder that they are in already or else in a folder named after it.
async fn unzip(browser: &Browser, name: &str, handle: u32) -> Result<Vec<(String, Content)>, Fault> {
    let zip = read_handles(browser, vec![handle]).await?.next().unwrap_or_default();
    let mut members = archive::members(zip).map_err(|error| Fault::new(format!("{name}: {error}")))?;
    members.retain(|(path, _)| !is_clutter(path));
    let folder = if shared_top(&members).is_some() { "" } else { &name[..name.len() - ".zip".len()] };
    Ok(members.into_iter().map(|(path, member)| (paths::join(folder, &path), Content::Zipped(member))).collect())
}

fn read_handles(
    browser: &Browser,
    handles: Vec<u32>,
) -> impl Future<Output = Result<impl Iterator<Item = Vec<u8>> + use<>, Fault>> + use<> {
    let reading = JsFuture::from(browser.read(handles));
    async {
        let contents = reading.await.map_err(|message| Fault::new(message.as_string().unwrap_or_default()))?;
        Ok(contents.unchecked_into::<Array>().into_iter().map(|bytes| bytes.unchecked_into::<Uint8Array>().to_vec()))
    }
}

fn shared_top<T>(files: &[(String, T)]) -> Option<&str> {
    let top = paths::top(&files.first()?.0);
    files.iter().all(|(path, _)| paths::top(path) == top).then_some(top)
}

/// What version control, package managers and macOS leave in a folder.
fn is_clutter(path: &str) -> bool {
    let folders = [".git", ".venv", "node_modules", "__MACOSX", ".DS_Store"];
    path.is_empty() || path.split('/').any(|part| folders.contains(&part) || part.starts_with("._"))
}
