//! One module for each command: its arguments, and `run`.

pub mod check;
pub mod detect;
pub mod device;
pub mod diff;
pub mod doctor;
pub mod explore;
pub mod model;
pub mod record;
pub mod repair;
pub mod web;

pub enum Outcome {
    Done,
    FindingsRemain,
    /// The status of a command that was run for the user.
    PassedOn(std::process::ExitCode),
}

impl Outcome {
    pub fn findings_remain_if(remain: bool) -> Self {
        if remain { Self::FindingsRemain } else { Self::Done }
    }
}
