//! Separates the writing in a box from its background, outline and neighbours, and splits it into lines.

use super::Line;
use crate::area::Area;
use crate::raster::{Picture, Plane, median};
use crate::regions::{Region, regions};

const MIN_CONTRAST: u8 = 20;
const MIN_LINE_HEIGHT: i32 = 5;
const MIN_PARAGRAPH_MARKS: usize = 20;
/// Larger boxes are shrunk first, which bounds the work that a noisy one makes.
const MAX_PIXELS: f32 = 2_500_000.0;

pub fn lines(picture: &Picture, area: Area) -> Vec<Line> {
    let area = area.intersection(picture.area());
    if area.size() > MAX_PIXELS {
        let shrink = (area.size() / MAX_PIXELS).sqrt().ceil() as usize;
        let [width, height] = [area.width(), area.height()].map(|side| (side as usize).div_ceil(shrink));
        let small = picture.resized(area, width, height);
        return lines(&small, small.area());
    }
    let Some(Contents { ink, marks, .. }) = contents(picture, area) else { return Vec::new() };
    let line = |band: Area| {
        let ink = ink.resized(band, band.width() as usize, band.height() as usize);
        Line { peak: ink.bytes.iter().copied().fold(1, u8::max), ink }
    };
    bands(marks).into_iter().filter(|band| band.height() >= MIN_LINE_HEIGHT).map(line).collect()
}

/// The place of what a control shows, if that is one compact mark and not a caption.
pub fn lone_mark(picture: &Picture, control: Area) -> Option<Area> {
    let Contents { window, marks, .. } = (control.size() <= MAX_PIXELS).then(|| contents(picture, control))??;
    let mark = marks.into_iter().reduce(Area::union)?.moved(window.left, window.top);
    (0.5..1.6).contains(&mark.aspect()).then_some(mark)
}

struct Contents {
    /// The box and a margin, which takes in letters that the box cuts.
    window: Area,
    /// Covers `window`.
    ink: Plane,
    /// Letters and icons, as places in `ink`.
    marks: Vec<Area>,
}

fn contents(picture: &Picture, area: Area) -> Option<Contents> {
    if area.is_empty() {
        return None;
    }
    let margin = (area.height() / 6).clamp(2, 24);
    let window = area.grown(2 * margin, margin).intersection(picture.area());
    let background = median(picture.rows(area.grown(2, margin.min(8))).flat_map(|row| row.iter().step_by(3)));
    let ink = picture.ink(window, background);
    let own = area.moved(-window.left, -window.top);
    // A control's outline may be stronger than its caption, so contrast is judged away from the border.
    let inset = own.width().min(own.height()) / 4;
    let core = own.grown(-inset, -inset);
    let peak = ink.rows(core).flatten().map(|[level]| *level).max().filter(|peak| *peak >= MIN_CONTRAST)?;

    let is_writing = |Region { area: mark, pixels }: &Region| {
        let spans = mark.width() * 10 >= own.width() * 8;
        let surrounds = mark.contains(own.grown(1, 1).intersection(ink.area())) && *mark == ink.area();
        let hollow = (*pixels as f32) < 0.2 * mark.size() || mark.contains(own.grown(1, 1));
        let outline = spans && mark.height() * 10 >= own.height() * 8 && own.aspect() > 1.5 && hollow;
        let rule = (spans && mark.aspect() > 12.0 && mark.height() * 3 < own.height()) || mark.aspect() < 0.05;
        mark.share_in(own) >= 0.4 && !(surrounds || outline || rule)
    };
    let mut marks: Vec<_> = regions(&ink, peak / 3).into_iter().filter(is_writing).map(|region| region.area).collect();
    // A picture or a border beside a paragraph would tie its lines together.
    marks.sort_by_key(|mark| mark.height());
    if marks.len() >= MIN_PARAGRAPH_MARKS {
        let tall_letter = marks[marks.len() * 4 / 5].height();
        marks.retain(|mark| mark.height() <= 3 * tall_letter);
    }
    Some(Contents { window, ink, marks })
}

/// Marks that share rows are a line. Dots and accents join the line next to them.
fn bands(mut marks: Vec<Area>) -> Vec<Area> {
    marks.sort_by_key(|mark| mark.top);
    let merge = |next: &mut Area, band: &mut Area, together: bool| {
        if together {
            *band = band.union(*next);
        }
        together
    };
    marks.dedup_by(|next, band| merge(next, band, next.top < band.bottom));
    marks.dedup_by(|next, band| {
        let (short, tall) = (next.height().min(band.height()), next.height().max(band.height()));
        merge(next, band, short * 5 < tall * 2 && (next.top - band.bottom) * 4 <= tall)
    });
    marks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::tests::drawing;

    fn line_sizes(boxes: &[(Area, [u8; 3])], area: Area) -> Vec<(usize, usize)> {
        lines(&drawing(300, 200, boxes), area).iter().map(|line| (line.ink.width, line.ink.height)).collect()
    }

    #[test]
    fn a_faint_hint_is_found_inside_a_strong_outline() {
        let field = Area::new(20, 20, 280, 70);
        let boxes = [(field, [0; 3]), (field.grown(-2, -2), [255; 3]), (Area::new(40, 38, 90, 52), [200; 3])];
        assert_eq!(line_sizes(&boxes, field), [(50, 14)]);
        assert_eq!(line_sizes(&boxes[..2], field), []);
    }

    #[test]
    fn a_dot_joins_its_line_and_lines_stay_apart() {
        let marks = [Area::new(20, 20, 24, 23), Area::new(20, 25, 24, 41), Area::new(20, 48, 60, 64)];
        assert_eq!(line_sizes(&marks.map(|mark| (mark, [0; 3])), Area::new(20, 20, 60, 64)), [(4, 21), (40, 16)]);
    }
}
