//! Boxes by their edges.

use crate::Rect;

/// `right` and `bottom` lie just outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

/// Beyond any frame, and small enough that sums and differences of edges cannot overflow.
const FARTHEST: i32 = 1 << 28;

impl Area {
    pub fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        let [left, top, right, bottom] = [left, top, right, bottom].map(|edge| edge.clamp(-FARTHEST, FARTHEST));
        Self { left, top, right, bottom }
    }

    pub fn rounded(edges: [f32; 4]) -> Self {
        let [left, top, right, bottom] = edges.map(|edge| edge.round() as i32);
        Self::new(left, top, right, bottom)
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    pub fn size(self) -> f32 {
        self.width().max(0) as f32 * self.height().max(0) as f32
    }

    /// Width over height.
    pub fn aspect(self) -> f32 {
        self.width() as f32 / self.height() as f32
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The share of this area that lies in the other.
    pub fn share_in(self, other: Self) -> f32 {
        self.intersection(other).size() / self.size().max(1.0)
    }

    /// Intersection over union.
    pub fn overlap(self, other: Self) -> f32 {
        let shared = self.intersection(other).size();
        shared / (self.size() + other.size() - shared).max(1.0)
    }

    pub fn grown(self, across: i32, down: i32) -> Self {
        Self::new(self.left - across, self.top - down, self.right + across, self.bottom + down)
    }

    pub fn moved(self, across: i32, down: i32) -> Self {
        Self::new(self.left + across, self.top + down, self.right + across, self.bottom + down)
    }

    pub fn scaled(self, across: f32, down: f32) -> Self {
        let [left, top, right, bottom] = [self.left, self.top, self.right, self.bottom].map(|edge| edge as f32);
        Self::rounded([left * across, top * down, right * across, bottom * down])
    }
}

impl From<Rect> for Area {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self::new(x, y, x.saturating_add(width), y.saturating_add(height))
    }
}

impl From<Area> for Rect {
    fn from(area: Area) -> Self {
        Self { x: area.left, y: area.top, width: area.width(), height: area.height() }
    }
}
