use super::failure::{Failure, Outcome};
use crate::config::LedgerFlags;

#[derive(clap::Args)]
pub struct Completions {}

impl Completions {
    pub fn run(self, _: LedgerFlags) -> Outcome {
        Err(Failure::other("this command is not built yet"))
    }
}
