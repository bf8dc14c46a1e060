//! `readgate supervise`, which `readgate run` starts for itself. It is no part of the public interface.

use std::ffi::OsString;

use super::context::block_on;
use super::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Supervise {
    program: OsString,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Supervise {
    pub fn run(self) -> Outcome {
        let supervising = crate::upstream::supervise(&self.program, &self.args);
        let cannot_start =
            |error| Failure::Other(format!("{} cannot be started: {error}", self.program.display()));
        match block_on(async { supervising.await.map_err(cannot_start) })? {
            0 => Ok(()),
            status => Err(Failure::Status(status)),
        }
    }
}
