use super::failure::{Failure, Outcome};
use crate::config::LedgerFlags;

#[derive(clap::Args)]
pub struct Report {}

impl Report {
    pub fn run(self, _: LedgerFlags) -> Outcome {
        Err(Failure::other("this command is not built yet"))
    }
}
