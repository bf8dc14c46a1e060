//! `readgate supervise`, which `readgate run` starts for itself. It is no part of the public interface.

use std::ffi::OsString;

use super::context::block_on;
use super::failure::{Failure, Outcome};
use crate::upstream::sandbox::Plan;

#[derive(clap::Args)]
pub struct Supervise {
    #[command(flatten)]
    sandbox: Option<Plan>,
    /// Become the server, inside the sandbox
    #[arg(long, requires = "scratch_in")]
    enter: bool,
    program: OsString,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Supervise {
    pub fn run(self) -> Outcome {
        let cannot_start =
            |error| Failure::Other(format!("{} cannot be started: {error}", self.program.display()));
        if self.enter
            && let Some(plan) = &self.sandbox
        {
            return Err(cannot_start(plan.enter(&self.program, &self.args)));
        }
        let supervising = crate::upstream::supervise(&self.program, &self.args, self.sandbox);
        match block_on(async { supervising.await.map_err(cannot_start) })? {
            0 => Ok(()),
            status => Err(Failure::Status(status)),
        }
    }
}
