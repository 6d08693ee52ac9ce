//! Which controls do something that cannot be taken back, and how a dialog's buttons answer it.

use crate::Screen;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    Pay,
    Delete,
    Send,
    Call,
    LogOut,
}

/// What a button says to the question that its dialog asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Yes, OK, Confirm, Continue, Next, Done, Got it, Allow.
    Confirm,
    /// No, Cancel, Not now, Skip, Close, Back, Navigate up.
    Decline,
}

/// Judged from the words of the control that takes a tap on `element`: its captions, descriptions and ids.
pub fn risk(_screen: &Screen, _element: usize) -> Option<Risk> {
    todo!()
}

pub fn answer(_screen: &Screen, _element: usize) -> Option<Answer> {
    todo!()
}
