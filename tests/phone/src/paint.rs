//! The home screen and the keyboard, laid out for 720 by 1600 pixels.

use image::{Rgba, RgbaImage};

pub const KEYBOARD_TOP: f64 = 1120.0;
const KEY_SIZE: [f64; 2] = [72.0, 108.0];
const ICON_SIDE: u32 = 112;

/// The app's icon, on the second page of the home screen: left, top, width and height.
pub fn icon_box() -> [u32; 4] {
    icon_slot(6)
}

/// Each row's labels, with the centres of its first and last keys. A label in brackets is one key.
pub fn keyboard_rows(page: &str) -> Vec<(&'static str, [f64; 2], [f64; 2])> {
    let (rows, [upper_switch, lower_switch]) = match page {
        "letters" => (["qwertyuiop", "asdfghjkl", "zxcvbnm"], ["[capitals]", "[symbols]"]),
        "capitals" => (["QWERTYUIOP", "ASDFGHJKL", "ZXCVBNM"], ["[letters]", "[symbols]"]),
        _ => (["1234567890", "@#$%&-+()", "*\"':;!?"], ["=", "[letters]"]),
    };
    let at = |column: f64, row: f64| [(column + 0.5) * KEY_SIZE[0], KEYBOARD_TOP + (row + 0.5) * KEY_SIZE[1]];
    let single = |label, column, row| (label, at(column, row), at(column, row));
    vec![
        (rows[0], at(0.0, 0.0), at(9.0, 0.0)),
        (rows[1], at(0.5, 1.0), at(8.5, 1.0)),
        (rows[2], at(1.5, 2.0), at(7.5, 2.0)),
        single(upper_switch, 0.25, 2.0),
        single("[delete]", 8.75, 2.0),
        single(lower_switch, 0.25, 3.0),
        single("[space]", 4.5, 3.0),
        single("[enter]", 8.75, 3.0),
    ]
}

pub fn key_at(page: &str, [x, y]: [f64; 2]) -> Option<String> {
    let is_hit = |at: &[f64; 2]| (at[0] - x).abs() <= KEY_SIZE[0] / 2.0 && (at[1] - y).abs() <= KEY_SIZE[1] / 2.0;
    keys(page).into_iter().find(|(_, at)| is_hit(at)).map(|(label, _)| label)
}

pub fn plain([width, height]: [u32; 2], grey: u8) -> RgbaImage {
    RgbaImage::from_pixel(width, height, Rgba([grey, grey, grey, 255]))
}

/// Other icons have the app's colour or its letter, but not both.
pub fn home_screen(size: [u32; 2], page: usize) -> RgbaImage {
    let mut screen = RgbaImage::from_pixel(size[0], size[1], Rgba([40, 60, 110, 255]));
    let colours = [[220, 70, 60], [240, 180, 30], [0, 150, 136], [120, 90, 200]];
    for (slot, letter) in (0..).zip(["MCPKNBSF", "RLTDGANW"][page].chars()) {
        let [left, top, width, height] = icon_slot(slot);
        fill(&mut screen, [left, top, width, height], colours[slot as usize % 4]);
        write(&mut screen, letter, [left + width / 2, top + height / 2], 8, [255; 3]);
    }
    screen
}

pub fn with_keyboard(mut screen: RgbaImage, page: &str) -> RgbaImage {
    fill(&mut screen, [0, KEYBOARD_TOP as u32, 720, 480], [200, 204, 212]);
    for (label, at) in keys(page) {
        let [x, y] = at.map(|length| length as u32);
        fill(&mut screen, [x - 32, y - 46, 64, 92], [252; 3]);
        write(&mut screen, label.chars().take(2).last().unwrap_or(' '), [x, y], 5, [20; 3]);
    }
    screen
}

fn keys(page: &str) -> Vec<(String, [f64; 2])> {
    let spread = |(labels, first, last): (&str, [f64; 2], [f64; 2])| match first == last {
        true => vec![(labels.to_owned(), first)],
        false => (0..)
            .zip(labels.chars())
            .map(|(n, key)| (key.into(), [first[0] + f64::from(n) * KEY_SIZE[0], first[1]]))
            .collect(),
    };
    keyboard_rows(page).into_iter().flat_map(spread).collect()
}

fn icon_slot(slot: u32) -> [u32; 4] {
    [52 + slot % 4 * 168, 200 + slot / 4 * 220, ICON_SIDE, ICON_SIDE]
}

fn fill(screen: &mut RgbaImage, [left, top, width, height]: [u32; 4], [red, green, blue]: [u8; 3]) {
    for y in top..(top + height).min(screen.height()) {
        for x in left..(left + width).min(screen.width()) {
            screen[(x, y)] = Rgba([red, green, blue, 255]);
        }
    }
}

fn write(screen: &mut RgbaImage, letter: char, [x, y]: [u32; 2], dot: u32, colour: [u8; 3]) {
    for (row, bits) in (0..).zip(font8x8::legacy::BASIC_LEGACY[letter as usize]) {
        for column in (0..8).filter(|column| bits >> column & 1 == 1) {
            fill(screen, [x + column * dot - 4 * dot, y + row * dot - 4 * dot, dot, dot], colour);
        }
    }
}
