use super::failure::{Failure, Outcome};
use crate::config::LedgerFlags;

#[derive(clap::Args)]
pub struct Example {}

impl Example {
    pub fn run(self, _: LedgerFlags) -> Outcome {
        Err(Failure::other("this command is not built yet"))
    }
}
