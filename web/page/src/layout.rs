//! Places the map's screens in columns, by how many actions it takes to reach them.

use std::collections::VecDeque;

use tapmend_types::changes::AppChanges;

/// With more screens, pictures would make the map too large to take in.
pub const MAX_PICTURED: usize = 40;
const MARGIN: f32 = 48.0;
const COLUMN_GAP: f32 = 144.0;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

pub struct Layout {
    pub has_pictures: bool,
    pub node: Point,
    pub size: Point,
    /// The top left corner of each screen that is shown.
    pub corners: Vec<Option<Point>>,
}

/// A connection as an SVG path, and where its label goes.
pub struct Curve {
    pub path: String,
    pub middle: Point,
    pub is_forward: bool,
}

impl Layout {
    /// Of the screens in `only`, or of all if it is empty.
    pub fn new(changes: &AppChanges, only: &[u32]) -> Self {
        let mut columns = columns(changes);
        columns
            .iter_mut()
            .for_each(|column| column.retain(|&screen| only.is_empty() || only.contains(&(screen as u32))));
        columns.retain(|column| !column.is_empty());
        let has_pictures = columns.iter().map(Vec::len).sum::<usize>() <= MAX_PICTURED;
        let (node, row_gap) =
            if has_pictures { (Point { x: 104.0, y: 196.0 }, 28.0) } else { (Point { x: 150.0, y: 36.0 }, 14.0) };
        let pitch = Point { x: node.x + COLUMN_GAP, y: node.y + row_gap };
        let rows = columns.iter().map(Vec::len).max().unwrap_or(0) as f32;
        let mut corners = vec![None; changes.screens.len()];
        for (depth, column) in columns.iter().enumerate() {
            // Centring a short column beside a very long one would put it out of sight.
            let indent = if has_pictures { (rows - column.len() as f32) / 2.0 } else { 0.0 };
            for (row, &screen) in column.iter().enumerate() {
                corners[screen] =
                    Some(Point { x: MARGIN + depth as f32 * pitch.x, y: MARGIN + (indent + row as f32) * pitch.y });
            }
        }
        let size = Point {
            x: columns.len() as f32 * pitch.x - COLUMN_GAP / 2.0 + 2.0 * MARGIN,
            y: rows * pitch.y - row_gap + 2.0 * MARGIN,
        };
        Self { has_pictures, node, size, corners }
    }

    /// `lane` counts the earlier connections between the same screens, in the same direction.
    pub fn curve(&self, source: usize, destination: usize, lane: usize) -> Option<Curve> {
        let (from, to) = (self.corners[source]?, self.corners[destination]?);
        let is_forward = from.x < to.x;
        // Ways forward run above the middle and ways back below it, so that their labels stay apart.
        let spread = self.node.y * (0.07 + 0.11 * lane as f32).min(0.45);
        let level = self.node.y / 2.0 + if is_forward { -spread } else { spread };
        let side = |corner: Point, right: bool| {
            let (x, outward) = if right { (corner.x + self.node.x, 1.0) } else { (corner.x, -1.0) };
            (x + outward * 3.0, x + outward * COLUMN_GAP * 0.55, corner.y + level)
        };
        let ((x1, pull1, y1), (x2, pull2, y2)) = (side(from, from.x <= to.x), side(to, !is_forward));
        Some(Curve {
            path: format!("M{x1} {y1}C{pull1} {y1} {pull2} {y2} {x2} {y2}"),
            middle: Point { x: (x1 + x2 + 3.0 * (pull1 + pull2)) / 8.0, y: (y1 + y2) / 2.0 },
            is_forward,
        })
    }
}

/// A breadth-first walk from the start screens. Screens that it cannot reach start walks of their own.
fn columns(changes: &AppChanges) -> Vec<Vec<usize>> {
    let mut successors = vec![Vec::new(); changes.screens.len()];
    for connection in &changes.connections {
        successors[connection.source as usize].extend(connection.destination.map(|screen| screen as usize));
    }
    let is_start = |&screen: &usize| {
        let screen = &changes.screens[screen];
        [&screen.old, &screen.new].into_iter().flatten().any(|version| version.start)
    };
    let screens = 0..changes.screens.len();
    let mut queue: VecDeque<_> = screens.clone().filter(is_start).map(|screen| (screen, 0)).collect();
    let mut is_placed = vec![false; screens.len()];
    // Plain dumps have no connections at all, and are laid out as a grid.
    let grid_width = if changes.connections.is_empty() { screens.len().isqrt() + 1 } else { 1 };
    let mut unreached = screens.map(|screen| (screen, screen % grid_width));
    let mut columns = Vec::new();
    while let Some((screen, depth)) = queue.pop_front().or_else(|| unreached.next()) {
        if !std::mem::replace(&mut is_placed[screen], true) {
            columns.resize(columns.len().max(depth + 1), Vec::new());
            columns[depth].push(screen);
            queue.extend(successors[screen].iter().map(|&next| (next, depth + 1)));
        }
    }
    columns
}
