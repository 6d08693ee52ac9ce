//! What an element looks like, for recognising it where its words are not known.

use std::fmt;

/// Of 128 bits. A camera's noise stays under this, and other words of the same length differ in about 50.
const MAX_PATTERN_DISTANCE: u32 = 16;
const MAX_SHADE_DISTANCE: u8 = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// A grid over the element's ink, with a bit for each cell that holds more than its share.
    pub pattern: u128,
    /// The ink's width and height, in thousandths of the screen's width.
    pub size: [u16; 2],
    /// The brightness behind the ink, which falls when a dialog dims the page.
    pub shade: u8,
}

impl Look {
    /// The inverse of `Display`.
    pub fn parse(written: &str) -> Option<Self> {
        let part = |range| u128::from_str_radix(written.get(range)?, 16).ok();
        let size = [part(32..36)? as u16, part(36..40)? as u16];
        Some(Self { pattern: part(0..32)?, size, shade: part(40..42)? as u8 })
    }

    pub fn same_shape(&self, other: &Self) -> bool {
        let is_near = |side: usize| self.size[side].abs_diff(other.size[side]) <= 4 + self.size[side] / 16;
        is_near(0) && is_near(1) && (self.pattern ^ other.pattern).count_ones() <= MAX_PATTERN_DISTANCE
    }

    pub fn same_shade(&self, other: &Self) -> bool {
        self.shade.abs_diff(other.shade) <= MAX_SHADE_DISTANCE
    }
}

impl fmt::Display for Look {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:032x}{:04x}{:04x}{:02x}", self.pattern, self.size[0], self.size[1], self.shade)
    }
}
