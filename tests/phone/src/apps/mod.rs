//! What a phone can show.

mod slides;
mod web;

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use image::{ImageFormat, RgbaImage};
use serde::Deserialize;

pub use slides::Slides;
pub use web::WebApp;

use crate::Touch;

/// An app that lacks something ignores it.
pub trait App: Send {
    /// In pixels, as the phone is turned.
    fn size(&self) -> [u32; 2];
    fn turn(&mut self);
    fn frame(&mut self) -> Arc<Frame>;
    /// In document order.
    fn tree(&mut self) -> Vec<Node>;
    fn touch(&mut self, touch: Touch);

    fn start(&mut self) {}
    fn stop(&mut self) {}
    fn clear_data(&mut self) {}
    fn open(&mut self, _page: &str) {}
    fn insert(&mut self, _text: &str) {}
    fn key(&mut self, _name: &str) {}
    fn focus(&mut self, _handle: u64, _clear: bool) {}

    /// False if there is nothing to go back to, so that the app is left.
    fn go_back(&mut self) -> bool {
        false
    }

    fn take_exception(&mut self) -> Option<String> {
        None
    }

    /// The positions, among the document's elements, of those that an XPath selects.
    fn select(&mut self, _xml: &str, _xpath: &str) -> Result<Vec<usize>, String> {
        Err("only a web app has an XPath engine".to_owned())
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Node {
    /// The same for as long as the element exists.
    pub handle: u64,
    pub depth: usize,
    /// An Android class without its package.
    pub class: String,
    pub id: String,
    pub text: String,
    pub label: String,
    pub hint: String,
    /// Left, top, right and bottom, in pixels.
    pub bounds: [i32; 4],
    pub checked: bool,
    pub clickable: bool,
    pub disabled: bool,
    pub focused: bool,
    pub password: bool,
    pub scrollable: bool,
}

/// A picture that is encoded or decoded once, when first needed.
#[derive(Default)]
pub struct Frame {
    image: OnceLock<RgbaImage>,
    png: OnceLock<Vec<u8>>,
}

impl Frame {
    pub fn new(image: RgbaImage) -> Arc<Self> {
        Arc::new(Self { image: image.into(), ..Self::default() })
    }

    pub fn from_png(png: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { png: png.into(), ..Self::default() })
    }

    pub fn image(&self) -> &RgbaImage {
        self.image.get_or_init(|| image::load_from_memory(self.png()).expect("the frame is a PNG").into_rgba8())
    }

    pub fn png(&self) -> &[u8] {
        self.png.get_or_init(|| {
            let mut png = Cursor::new(Vec::new());
            self.image().write_to(&mut png, ImageFormat::Png).expect("memory takes any write");
            png.into_inner()
        })
    }
}
