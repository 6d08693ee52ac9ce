use std::sync::Arc;
use std::time::{Duration, Instant};

use image::{Rgba, RgbaImage, imageops};

use super::{App, Frame, Node};
use crate::Touch;

/// Ready-made pictures, each touch bringing the next. It needs no browser, so many can run at once.
pub struct Slides {
    frames: Vec<Arc<Frame>>,
    reaction: Duration,
    shown: usize,
    touched: Option<Instant>,
}

impl Slides {
    /// PNG files of one size.
    pub fn from_pngs(pngs: Vec<Vec<u8>>) -> Self {
        Self::of(pngs.into_iter().map(Frame::from_png).collect())
    }

    /// Grey screens of 720 by 1600 with a red square of 80 pixels, centred on each of `squares` in turn.
    pub fn with_squares(squares: &[[u32; 2]]) -> Self {
        let draw = |&[centre_x, centre_y]: &[u32; 2]| {
            let is_red = |x: u32, y: u32| (x + 40).wrapping_sub(centre_x) < 80 && (y + 40).wrapping_sub(centre_y) < 80;
            let colour = |x, y| Rgba(if is_red(x, y) { [220, 20, 20, 255] } else { [230, 230, 230, 255] });
            Frame::new(RgbaImage::from_fn(720, 1600, colour))
        };
        Self::of(squares.iter().map(draw).collect())
    }

    /// How long after a touch the next picture comes.
    pub fn reacting_in(self, reaction: Duration) -> Self {
        Self { reaction, ..self }
    }

    fn of(frames: Vec<Arc<Frame>>) -> Self {
        Self { frames, reaction: Duration::ZERO, shown: 0, touched: None }
    }

    fn catch_up(&mut self) {
        if self.touched.take_if(|touched| touched.elapsed() >= self.reaction).is_some() {
            self.shown = (self.shown + 1) % self.frames.len();
        }
    }
}

impl App for Slides {
    fn size(&self) -> [u32; 2] {
        self.frames[0].image().dimensions().into()
    }

    fn turn(&mut self) {
        self.frames = self.frames.iter().map(|frame| Frame::new(imageops::rotate270(frame.image()))).collect();
    }

    fn frame(&mut self) -> Arc<Frame> {
        self.catch_up();
        self.frames[self.shown].clone()
    }

    fn tree(&mut self) -> Vec<Node> {
        self.catch_up();
        let [width, height] = self.size().map(|length| length as i32);
        let (class, text) = ("Button".to_owned(), format!("Slide {}", self.shown + 1));
        vec![Node { handle: 1, class, text, bounds: [0, 0, width, height], clickable: true, ..Node::default() }]
    }

    fn touch(&mut self, _touch: Touch) {
        self.catch_up();
        self.touched = Some(Instant::now());
    }

    fn start(&mut self) {
        (self.shown, self.touched) = (0, None);
    }
}
