//! Finds the words that the detector missed or cut short on a line where it did find something.
//!
//! A tap on a row's arrow does whatever the row's words say, so the guard has to know of them.

use tapmend_ui::Rect;

use crate::pixels::{dp, grown, touches};
use crate::{Frame, Mark};

/// Half the height of the strip that is searched.
const REACH_DP: i32 = 14;
const WORD_GAP_DP: i32 = 7;
const MIN_HEIGHT_DP: i32 = 7;

/// From the top down, like `found`.
pub fn with_overlooked(frame: &Frame, found: &[Mark]) -> Vec<Mark> {
    let (mut marks, length) = (found.to_vec(), |length| dp(frame.bounds(), length));
    for known in found.iter().filter(|mark| mark.bounds.height <= length(48)) {
        let strip =
            Rect { y: known.bounds.centre().1 - length(REACH_DP), height: 2 * length(REACH_DP), ..frame.bounds() };
        for ink in frame.ink_runs(strip, length(WORD_GAP_DP)) {
            let is_line = ink.height >= length(MIN_HEIGHT_DP) && ink.y > strip.y && ink.bottom() < strip.bottom();
            if !is_line || ink.width * 2 < ink.height * 3 {
                continue;
            }
            let mut met = marks.iter_mut().filter(|mark| touches(mark.bounds, ink));
            match (met.next(), met.next()) {
                (None, _) => {
                    marks.push(Mark { bounds: grown(ink, 1, 1), kind: "text".into(), tappable: false, icon: None })
                }
                (Some(cut), None) if cut.kind == "text" && ink.width > cut.bounds.width + length(WORD_GAP_DP) => {
                    (cut.bounds.x, cut.bounds.width) = (ink.x, ink.width);
                }
                _ => {}
            }
        }
    }
    marks.sort_by_key(|mark| (mark.bounds.y, mark.bounds.x));
    marks
}
