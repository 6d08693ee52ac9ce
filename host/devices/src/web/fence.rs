//! Which addresses a page may go to.

use url::{Origin, Url};

use crate::{Error, Result};

#[derive(Clone)]
pub struct Fence {
    origins: Vec<Origin>,
    /// A page on disk may go to the files beside and below it.
    folder: Option<Url>,
}

impl Fence {
    pub fn around(start: &Url, other_origins: &[String]) -> Result<Self> {
        let mut origins = vec![start.origin()];
        for written in other_origins {
            let origin = Url::parse(written).map(|url| url.origin()).ok().filter(Origin::is_tuple);
            let problem = || Error::Invalid(format!("`{written}` is not an origin like https://login.example.com"));
            origins.push(origin.ok_or_else(problem)?);
        }
        Ok(Self { origins, folder: start.join(".").ok().filter(|_| start.scheme() == "file") })
    }

    pub fn admits(&self, address: &str) -> bool {
        let Ok(url) = Url::parse(address) else { return false };
        self.origins.contains(&url.origin())
            || self.folder.as_ref().is_some_and(|folder| url.as_str().starts_with(folder.as_str()))
    }

    /// A Chromium flag under which no other host has an address, not even for a WebSocket.
    pub fn resolver_rules(&self) -> String {
        let hosts = self.origins.iter().filter_map(|origin| match origin {
            Origin::Tuple(_, host, _) => Some(format!(", EXCLUDE {}", host.to_string().trim_matches(['[', ']']))),
            Origin::Opaque(_) => None,
        });
        format!("--host-resolver-rules=MAP * ~NOTFOUND{}", hosts.collect::<String>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_given_origins_are_inside() {
        let fence = Fence::around(&"https://shop.example/a/".parse().unwrap(), &["https://id.example".into()]).unwrap();
        assert!(fence.admits("https://shop.example:443/b") && fence.admits("https://id.example/login"));
        for outside in ["http://shop.example/", "https://shop.example.other.example/", "file:///a/", "data:,a"] {
            assert!(!fence.admits(outside), "{outside}");
        }
    }

    #[test]
    fn a_page_on_disk_stays_in_its_folder() {
        let fence = Fence::around(&"file:///apps/notes/index.html".parse().unwrap(), &[]).unwrap();
        assert!(fence.admits("file:///apps/notes/help/a.html"));
        assert!(!fence.admits("file:///apps/notes/../diary.html") && !fence.admits("file:///apps/notes2/a.html"));
    }
}
