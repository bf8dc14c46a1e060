//! How a subcommand ends when it does not succeed.

use std::fmt::Display;
use std::io;

use crate::config::ConfigError;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// A refusal or a failed check, which the subcommand has already explained.
    Refused,
    /// A mistake in the flags or the config.
    Usage(String),
    /// The reader of stdout has left, as `head` does. That is no error.
    OutputClosed,
    Other(String),
}

impl Failure {
    pub fn other(cause: impl Display) -> Self {
        Self::Other(cause.to_string())
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::Refused => 1,
            Self::Usage(_) => 2,
            Self::Other(_) => 3,
        }
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::OutputClosed } else { Self::other(error) }
    }
}
