use std::fmt;
use std::path::Path;
use std::str::FromStr;

use url::Url;

use crate::adb::Adb;
use crate::arm::Arm;
use crate::web::Web;
use crate::webdriver::{Appium, Wda};
use crate::{Driver, Error, Options, Result};

/// Which device to open. It prints without the credentials in its URL.
#[derive(Clone, PartialEq, Eq)]
pub enum Address {
    /// With no serial, the only device attached.
    Adb(Option<String>),
    Wda(Url),
    Appium(Url),
    Web(Url),
    /// With no phone, the only one under that arm.
    Arm {
        name: String,
        phone: Option<String>,
    },
}

impl Address {
    pub(crate) fn connect(&self, options: &Options) -> Result<Box<dyn Driver>> {
        Ok(match self {
            Self::Adb(serial) => Box::new(Adb::connect(serial.as_deref(), options)?),
            Self::Wda(url) => Box::new(Wda::connect(url, options)?),
            Self::Appium(url) => Box::new(Appium::connect(url, options)?),
            Self::Web(url) => Box::new(Web::open(url, options)?),
            Self::Arm { name, phone } => Box::new(Arm::open(name, phone.as_deref(), options)?),
        })
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        let written = written.trim();
        let (kind, rest) = written.split_once(':').unwrap_or((written, ""));
        match kind.to_lowercase().as_str() {
            "adb" => Ok(Self::Adb(Some(rest.to_owned()).filter(|serial| !serial.is_empty()))),
            "wda" => http_url(rest, "wda:http://127.0.0.1:8100").map(Self::Wda),
            "appium" => http_url(rest, "appium:http://127.0.0.1:4723").map(Self::Appium),
            "web" => page_url(rest).map(Self::Web),
            "arm" if !rest.is_empty() => {
                let (name, phone) = rest.split_once('/').map_or((rest, None), |(name, phone)| (name, Some(phone)));
                Ok(Self::Arm { name: name.to_owned(), phone: phone.map(str::to_owned) })
            }
            _ => Err(Error::Invalid("a device is adb:SERIAL, wda:URL, appium:URL, web:URL or arm:NAME".to_owned())),
        }
    }
}

fn http_url(written: &str, example: &str) -> Result<Url> {
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::Invalid(format!("expected an http or https URL, as in {example}")))
}

/// A URL, an HTML file, or a folder with an `index.html`.
fn page_url(written: &str) -> Result<Url> {
    let path = Path::new(written);
    let page = if path.is_dir() { path.join("index.html") } else { path.to_owned() };
    let file = page.canonicalize().ok().and_then(|page| Url::from_file_path(page).ok());
    match file.or_else(|| Url::parse(written).ok().filter(|url| url.scheme() == "file")) {
        Some(url) => Ok(url),
        None => http_url(written, "web:https://example.com/app/, or an HTML file that exists"),
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Adb(serial) => write!(out, "adb:{}", serial.as_deref().unwrap_or_default()),
            Self::Wda(url) => write!(out, "wda:{}", without_secrets(url)),
            Self::Appium(url) => write!(out, "appium:{}", without_secrets(url)),
            Self::Web(url) => write!(out, "web:{}", without_secrets(url)),
            Self::Arm { name, phone: None } => write!(out, "arm:{name}"),
            Self::Arm { name, phone: Some(phone) } => write!(out, "arm:{name}/{phone}"),
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Device clouds and cameras put keys in the user part or the query.
pub(crate) fn without_secrets(url: &Url) -> Url {
    let mut shown = url.clone();
    let _ = shown.set_username("");
    let _ = shown.set_password(None);
    shown.set_query(None);
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(written: &str) -> String {
        written.parse::<Address>().map_or_else(|error| error.to_string(), |address| address.to_string())
    }

    #[test]
    fn serials_may_hold_colons() {
        assert_eq!(" ADB:10.0.0.7:5555 ".parse(), Ok(Address::Adb(Some("10.0.0.7:5555".to_owned()))));
        assert_eq!("adb".parse(), Ok(Address::Adb(None)));
    }

    #[test]
    fn credentials_are_never_printed() {
        assert_eq!(shown("appium:https://me:s3cret@hub.example/wd/hub?key=k3y"), "appium:https://hub.example/wd/hub");
        assert!(!shown("appium:me:s3cret@hub.example").contains("s3cret"));
    }

    #[test]
    fn a_wrong_address_shows_the_right_form() {
        assert!(shown("wda:localhost:8100").contains("wda:http://127.0.0.1:8100"));
        assert!(shown("emulator-5554").contains("adb:SERIAL"));
        assert!(shown("web:javascript:alert(1)").contains("expected an http"));
    }
}
