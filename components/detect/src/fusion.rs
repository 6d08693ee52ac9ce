//! Combines the network's boxes with what the pixels show.

use crate::area::Area;
use crate::raster::{Colour, Picture, distance, median};
use crate::{Found, Kind};

/// How far an edge may move, in the network's pixels: a fixed part, and a share of the box up to a limit.
const REACH: f32 = 2.5;
const REACH_SHARE: f32 = 0.08;
const MAX_EXTRA_REACH: f32 = 10.0;
const LINE_REACH_SHARE: f32 = 0.1;
/// A gap wider than this share of a text's height, or than the limit, is not a space between its words.
const WORD_GAP_SHARE: f32 = 0.5;
const MAX_WORD_GAP: f32 = 6.5;
/// The network sees a phone at this many pixels across.
const NETWORK_WIDTH: f32 = 360.0;
const MIN_CONTRAST: u8 = 12;
/// VTEST drops classical boxes that are "too large", and gives no figure.
const VTEST_MAX_SCREEN_SHARE: f32 = 0.25;

/// The network knows what is an element, and the full-size picture knows exactly where it ends.
pub fn snap(picture: &Picture, mut found: Vec<Found>) -> Vec<Found> {
    let unit = picture.width.min(picture.height) as f32 / NETWORK_WIDTH;
    for element in &mut found {
        let mut area = element.area.intersection(picture.area());
        if area.is_empty() {
            continue;
        }
        for side in [Side::Top, Side::Bottom, Side::Left, Side::Right] {
            let depth = side.depth(area) as f32;
            let reach = REACH * unit + (REACH_SHARE * depth).min(MAX_EXTRA_REACH * unit);
            // The network misjudges the ends of long lines most, and gaps between letters look like ends.
            let line_end = || {
                let gap = (WORD_GAP_SHARE * area.height() as f32).min(MAX_WORD_GAP * unit);
                let background = picture.border_colour(area.grown(2, 2));
                ink_start(picture, area, side, background, reach + LINE_REACH_SHARE * depth, gap)
            };
            let is_line_end = element.kind == Kind::Text && matches!(side, Side::Left | Side::Right);
            // The background is sampled close by first. That line is inside the element if the box is well short.
            let edge = |outside: f32| {
                let background = median(picture.rows(side.line(area, -outside as i32)).flatten());
                let on_screen = picture.area().contains(side.line(area, -outside as i32));
                on_screen.then(|| ink_start(picture, area, side, background, reach, 1.0))?
            };
            let inwards =
                is_line_end.then(line_end).flatten().or_else(|| [2.0 * unit, reach, 1.0].into_iter().find_map(edge));
            area = side.moved(area, inwards.unwrap_or(0));
        }
        element.area = area;
    }
    found
}

/// How far inside an edge the nearest ink starts that has `gap` lines of background before it.
fn ink_start(picture: &Picture, area: Area, side: Side, background: Colour, reach: f32, gap: f32) -> Option<i32> {
    let (reach, gap) = (reach.round() as i32, gap.ceil() as i32);
    let line = |inwards: i32| picture.rows(side.line(area, inwards)).flatten();

    let contrast = |inwards: i32| line(inwards).map(|&pixel| distance(pixel, background)).max().unwrap_or(0);
    let contrasts: Vec<u8> = (-reach - gap..=reach.min(side.depth(area) - 1)).map(contrast).collect();
    // A darker neighbour must not make the element's own ink look faint.
    let peak = contrasts[(reach + gap) as usize..].iter().copied().max().filter(|peak| *peak >= MIN_CONTRAST)?;
    let is_ink = |contrast: &u8| *contrast > peak / 4;
    let is_start = |lines: &[u8]| lines.iter().position(is_ink) == Some(gap as usize);
    let starts = (-reach..).zip(contrasts.windows(gap as usize + 1)).filter(|(_, lines)| is_start(lines));
    starts.map(|(inwards, _)| inwards).min_by_key(|inwards| inwards.abs())
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Top,
    Right,
    Bottom,
}

impl Side {
    /// The distance to the opposite side.
    fn depth(self, area: Area) -> i32 {
        match self {
            Self::Left | Self::Right => area.width(),
            Self::Top | Self::Bottom => area.height(),
        }
    }

    fn moved(self, area: Area, inwards: i32) -> Area {
        match self {
            Self::Left => Area { left: area.left + inwards, ..area },
            Self::Top => Area { top: area.top + inwards, ..area },
            Self::Right => Area { right: area.right - inwards, ..area },
            Self::Bottom => Area { bottom: area.bottom - inwards, ..area },
        }
    }

    /// The pixels along this side, `inwards` lines inside it.
    fn line(self, area: Area, inwards: i32) -> Area {
        let area = self.moved(area, inwards);
        match self {
            Self::Left => Area { right: area.left + 1, ..area },
            Self::Top => Area { bottom: area.top + 1, ..area },
            Self::Right => Area { left: area.right - 1, ..area },
            Self::Bottom => Area { top: area.bottom - 1, ..area },
        }
    }
}

/// The rule of VTEST's section 4.3.
pub fn vtest(screen: Area, mut classical: Vec<Found>, mut learned: Vec<Found>) -> Vec<Found> {
    learned.retain(|Found { area, .. }| {
        classical.iter().any(|other| other.area.contains(*area))
            || classical.iter().all(|other| other.area.intersection(*area).is_empty())
    });
    classical.retain(|element| element.area.size() <= VTEST_MAX_SCREEN_SHARE * screen.size());
    [classical, learned].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::tests::drawing;

    fn texts(areas: &[Area]) -> Vec<Found> {
        areas.iter().map(|&area| Found::new(area, Kind::Text, 1.0)).collect()
    }

    fn areas(found: Vec<Found>) -> Vec<Area> {
        found.iter().map(|found| found.area).collect()
    }

    #[test]
    fn loose_edges_move_onto_the_ink_and_edges_on_nothing_stay() {
        let (ink, neighbour, corner) =
            (Area::new(50, 50, 150, 70), Area::new(50, 73, 150, 90), Area::new(0, 0, 30, 20));
        let picture = drawing(360, 640, &[(ink, [90; 3]), (neighbour, [0; 3]), (corner, [0; 3])]);
        let nothing = Area::new(200, 300, 260, 320);
        let found = snap(&picture, texts(&[Area::new(46, 52, 147, 71), Area::new(-3, -3, 32, 22), nothing]));
        assert_eq!(areas(found), [ink, corner, nothing]);
    }

    #[test]
    fn a_cut_line_grows_to_its_last_letter_and_not_to_the_icon_beyond() {
        let letters = (0..20).map(|index| Area::new(20, 50, 28, 64).moved(index * 11, 0));
        let marks: Vec<_> = letters.chain([Area::new(247, 48, 265, 66)]).map(|mark| (mark, [0; 3])).collect();
        let found = snap(&drawing(360, 640, &marks), texts(&[Area::new(31, 50, 215, 64)]));
        assert_eq!(areas(found), [Area::new(20, 50, 237, 64)]);
    }

    #[test]
    fn the_papers_rule_adds_boxes_inside_or_clear_and_drops_huge_ones() {
        let [huge, small] = [Area::new(0, 0, 100, 60), Area::new(0, 70, 20, 80)];
        let [inside, crossing, clear] = [Area::new(5, 5, 15, 15), Area::new(10, 70, 30, 80), Area::new(50, 90, 60, 99)];
        let found = vtest(Area::new(0, 0, 100, 100), texts(&[huge, small]), texts(&[inside, crossing, clear]));
        assert_eq!(areas(found), [small, inside, clear]);
    }
}
