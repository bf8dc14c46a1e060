use super::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Wrap {}

impl Wrap {
    pub fn run(self, _: &crate::config::LedgerFlags) -> Outcome {
        Err(Failure::other("this command is not built yet"))
    }
}

#[derive(clap::Args)]
pub struct Unwrap {}

impl Unwrap {
    pub fn run(self) -> Outcome {
        Err(Failure::other("this command is not built yet"))
    }
}
