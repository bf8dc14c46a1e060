use super::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Demo {}

impl Demo {
    pub fn run(self) -> Outcome {
        Err(Failure::other("this command is not built yet"))
    }
}

#[derive(clap::Args)]
pub struct SampleServer {}

impl SampleServer {
    pub fn run(self) -> Outcome {
        Err(Failure::other("this command is not built yet"))
    }
}
