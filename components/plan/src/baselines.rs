//! The two strategies that keep no map.

use fastrand::Rng;
use tapmend_ui::{Direction, Rect};

use crate::scene::Scene;
use crate::steps::{BACK_KEY, Deed, MENU_KEY};
use crate::{Abilities, Action, Point, Step};

/// VTEST's α, β and γ.
const RESTART: f64 = 0.005;
const SWIPE: f64 = 0.08;
const BACK: f64 = 0.08;

const ARROW_KEYS: [u32; 4] = [19, 20, 21, 22];
const CENTRE_KEY: u32 = 23;
/// Digits and letters.
const OTHER_KEYS: [std::ops::Range<u32>; 2] = [7..17, 29..55];

/// VTEST's choice, then what to fall back on, in order, where the guard refuses.
pub fn random(scene: &Scene, abilities: Abilities, random: &mut Rng) -> Vec<Deed> {
    let swipe = Deed::Swipe([Direction::Up, Direction::Down, Direction::Left, Direction::Right][random.usize(..4)]);
    let back = if abilities.back_key { Deed::Back } else { swipe };
    let mut deeds: Vec<Deed> = scene.controls.iter().map(|control| Deed::Tap(control.key)).collect();
    random.shuffle(&mut deeds);
    match random.f64() {
        draw if draw < RESTART => vec![Deed::Restart],
        draw if draw < RESTART + SWIPE => vec![swipe],
        draw if draw < RESTART + SWIPE + BACK => vec![back],
        _ => [deeds, vec![if random.bool() { back } else { swipe }]].concat(),
    }
}

/// One event of Android's Monkey, by its default percentages. One that the device cannot take is drawn again, as
/// are pinches, keyboard flips, and the system keys other than Back.
pub fn monkey(frame: Rect, abilities: Abilities, random: &mut Rng) -> Step {
    let point =
        |random: &mut Rng| Point { x: random.i32(0..frame.width.max(1)), y: random.i32(0..frame.height.max(1)) };
    loop {
        let key = match random.u32(..100) {
            0..15 => break step(Action::Tap(point(random))),
            15..25 => break step(Action::Swipe((point(random), point(random)))),
            25..27 => break step(Action::Restart),
            // The trackball's 15, which apps receive as arrow keys, and the arrow keys' own 25.
            27..67 => ARROW_KEYS[random.usize(..4)],
            67..82 => [MENU_KEY, CENTRE_KEY][random.usize(..2)],
            82..84 if random.u32(..8) == 0 => BACK_KEY,
            84..97 => {
                let keys = OTHER_KEYS[random.usize(..2)].clone();
                random.u32(keys)
            }
            _ => continue,
        };
        let is_possible = match key {
            BACK_KEY => abilities.back_key,
            MENU_KEY => abilities.menu_key,
            _ => abilities.key_codes,
        };
        if is_possible {
            break step(Action::Key(key));
        }
    }
}

fn step(action: Action) -> Step {
    let description = match &action {
        Action::Tap(at) => format!("tap {}, {}", at.x, at.y),
        Action::Swipe((from, to)) => format!("swipe from {}, {} to {}, {}", from.x, from.y, to.x, to.y),
        Action::Key(code) => format!("press key {code}"),
        _ => "restart the app".to_owned(),
    };
    Step { action, description, target: None }
}
