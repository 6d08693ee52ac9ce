use crate::Ability;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cases differ in what a caller may safely do next. No message holds typed text or a credential.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("this device cannot {0}")]
    Unsupported(Ability),
    /// The request never reached the device, so it is safe to send again.
    #[error("{0}")]
    Unreachable(String),
    /// The link broke or timed out in mid-request. An action may or may not have happened.
    #[error("{0}")]
    Lost(String),
    /// A screenshot or a dump came back unusable. Another attempt may work.
    #[error("{0}")]
    BadCapture(String),
    /// The screen is off, or the app forbids screenshots. The hierarchy may still be readable.
    #[error("{0}")]
    Hidden(String),
    /// A system alert is in the way. [`crate::Device::alert`] lists its buttons.
    #[error("an alert is in the way; answer it first")]
    AlertOpen,
    /// The device understood the request and declined it.
    #[error("{0}")]
    Refused(String),
    /// The request or the settings are wrong, and nothing was done.
    #[error("{0}")]
    Invalid(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// For a failure after part of an action went through, which repeating the action would do twice.
    pub(crate) fn midway(self) -> Self {
        match self {
            Self::Unreachable(message) => Self::Lost(message),
            other => other,
        }
    }
}

/// The start of a device's own words, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect()
}
