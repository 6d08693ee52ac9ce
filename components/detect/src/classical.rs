//! Finds elements without a model, in the manner of UIED: gradients, connected regions, nesting and text lines.

use crate::area::Area;
use crate::raster::{Picture, Plane};
use crate::regions::{Region, regions};
use crate::{Found, Kind};

/// The lengths below are in pixels of a screen whose shorter side is this long: about 1.5 to a dp.
const SHORT_SIDE: f32 = 540.0;
const MAX_LONG_SIDE: f32 = 4000.0;
const MIN_GRADIENT: u8 = 20;
const MAX_LETTER_HEIGHT: i32 = 44;
const MAX_CONTROL_HEIGHT: i32 = 100;
const STATUS_BAR_HEIGHT: i32 = 34;
/// A screen with more regions is noise or a photograph, and grouping them would take quadratic time.
const MAX_REGIONS: usize = 6000;
/// The rules give no confidence.
const SCORE: f32 = 0.5;

pub fn detect(picture: &Picture) -> Vec<Found> {
    let (short, long) = (picture.width.min(picture.height) as f32, picture.width.max(picture.height) as f32);
    let scale = (SHORT_SIDE / short).min(MAX_LONG_SIDE / long);
    let [width, height] = [picture.width, picture.height].map(|side| (side as f32 * scale).ceil() as usize);
    let [across, down] = picture.resized(picture.area(), width, height).gradients();
    let edges = Plane { width, height, bytes: across.iter().zip(down).map(|(a, b)| b.max(*a)).collect() };

    let mut regions = regions(&edges, MIN_GRADIENT);
    regions.retain(|region| region.pixels >= 6 && region.area.bottom > STATUS_BAR_HEIGHT && !is_rule(region.area));
    regions.sort_by_key(|region| std::cmp::Reverse(region.pixels));
    regions.truncate(MAX_REGIONS);
    let (shapes, marks): (Vec<_>, Vec<_>) = regions.into_iter().partition(is_shape);
    let mut found = nest(&shapes, lines(marks.iter().map(|mark| mark.area).collect()));
    for element in &mut found {
        // A gradient marks the pixel after each edge, so regions run one pixel over.
        let area = Area { right: element.area.right - 1, bottom: element.area.bottom - 1, ..element.area };
        element.area = area.scaled(picture.width as f32 / width as f32, picture.height as f32 / height as f32);
    }
    found
}

/// A divider or a scroll bar.
fn is_rule(area: Area) -> bool {
    area.width().min(area.height()) <= 7 && area.width().max(area.height()) > 60
}

/// Too tall for a letter, or an outline.
fn is_shape(region: &Region) -> bool {
    region.area.height() > MAX_LETTER_HEIGHT
        || (region.area.height() > 26 && density(region) < 0.22 && region.area.aspect() > 1.5)
}

fn density(region: &Region) -> f32 {
    region.pixels as f32 / region.area.size()
}

/// Joins letters into lines of text. What stays about square is an icon.
fn lines(mut marks: Vec<Area>) -> Vec<Found> {
    marks.sort_by_key(|mark| mark.left);
    let letters =
        join(marks, |a, b| !a.grown(0, 4).intersection(b).is_empty() && a.union(b).height() <= MAX_LETTER_HEIGHT);
    let lines = join(letters, |a, b| {
        let (shared, height) = (a.intersection(b), a.height().max(b.height()));
        shared.height() * 2 > a.height().min(b.height()) && -shared.width() * 10 < height.min(24) * 6
    });
    let visible = lines.into_iter().filter(|line| line.height() >= 7 && line.size() >= 80.0);
    let (mut text, icons): (Vec<_>, Vec<_>) = visible.partition(|line| line.aspect() > 1.6);
    text.sort_by_key(|line| line.top);
    let icons = icons.into_iter().map(|area| Found::new(area, Kind::Icon, SCORE));
    paragraphs(text).into_iter().map(|area| Found::new(area, Kind::Text, SCORE)).chain(icons).collect()
}

fn join(areas: Vec<Area>, belong_together: impl Fn(Area, Area) -> bool) -> Vec<Area> {
    let mut groups: Vec<Area> = Vec::new();
    for area in areas {
        match groups.iter_mut().rfind(|group| belong_together(**group, area)) {
            Some(group) => *group = group.union(area),
            None => groups.push(area),
        }
    }
    groups
}

/// A line continues the one above if it is as tall, close below, and that one was long enough to wrap.
fn paragraphs(lines: Vec<Area>) -> Vec<Area> {
    let mut paragraphs: Vec<(Area, Area)> = Vec::new();
    for line in lines {
        let continues = |last: Area| {
            let height = last.height().max(line.height());
            let centred = (last.left + last.right - line.left - line.right).abs() < height;
            (last.height() - line.height()).abs() * 4 <= height
                && (line.top - last.bottom) * 10 < height * 7
                && (centred || (last.left - line.left).abs() * 2 < height)
                && last.aspect() > 12.0
                && last.width() * 10 > line.width() * 7
        };
        match paragraphs.iter_mut().rfind(|(_, last)| continues(*last)) {
            Some((whole, last)) => (*whole, *last) = (whole.union(line), line),
            None => paragraphs.push((line, line)),
        }
    }
    paragraphs.into_iter().map(|(whole, _)| whole).collect()
}

/// Decides what each large shape is from what it holds. Controls and pictures swallow their contents.
fn nest(shapes: &[Region], mut found: Vec<Found>) -> Vec<Found> {
    // Inner shapes come first, so that outer ones see them.
    let mut shapes: Vec<_> = shapes.iter().collect();
    shapes.sort_by_key(|shape| shape.area.size() as u32);
    for shape in shapes {
        let area = shape.area;
        let held: Vec<_> = found.iter().filter(|inner| inner.area.share_in(area) > 0.8).collect();
        let captions = held.iter().filter(|inner| inner.kind == Kind::Text).count();
        let kind = match area.height() <= MAX_CONTROL_HEIGHT {
            true if area.aspect() < 1.4 => Kind::Icon,
            true if held.is_empty() && area.aspect() > 4.0 => Kind::Input,
            true if captions <= 1 && held.len() <= 2 => Kind::Button,
            false if density(shape) > 0.12 || (captions == 0 && (0.5..2.0).contains(&area.aspect())) => Kind::Image,
            _ => continue,
        };
        found.retain(|inner| inner.area.share_in(area) <= 0.8);
        found.push(Found::new(area, kind, SCORE));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::tests::drawing;

    fn letters(left: i32, top: i32, count: i32) -> impl Iterator<Item = (Area, [u8; 3])> {
        (0..count).map(move |index| (Area::new(0, 0, 10, 16).moved(left + index * 14, top), [0; 3]))
    }

    #[test]
    fn a_button_swallows_its_caption_and_wrapped_lines_are_one_text() {
        let (button, divider) = (Area::new(100, 400, 440, 460), Area::new(0, 300, 540, 302));
        let plates = [(button, [90, 160, 250]), (divider, [200; 3])].into_iter();
        let boxes: Vec<_> =
            plates.chain(letters(200, 420, 6)).chain(letters(20, 100, 30)).chain(letters(20, 122, 9)).collect();
        let found: Vec<_> = detect(&drawing(540, 960, &boxes)).iter().map(|found| (found.kind, found.area)).collect();
        assert_eq!(found, [(Kind::Text, Area::new(20, 100, 436, 138)), (Kind::Button, button)]);
    }
}
