//! The time that a request spends waiting for a person, which does not count against the server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::wire::Id;

/// A client that has left never answers, and its request must still end.
const MAX_PAUSE: Duration = Duration::from_secs(60 * 60);
const MAX_QUESTIONS: usize = 32;

#[derive(Default)]
pub struct Pause {
    /// The ids of the server's requests that the client has yet to answer.
    questions: Vec<Arc<Id>>,
    since: Option<Instant>,
    earlier: Duration,
}

impl Pause {
    pub fn begin(&mut self, question: &Arc<Id>) {
        if self.questions.len() < MAX_QUESTIONS {
            self.questions.push(Arc::clone(question));
            self.since.get_or_insert_with(Instant::now);
        }
    }

    pub fn end(&mut self, question: &Id) {
        self.questions.retain(|open| **open != *question);
        if let Some(since) = self.since.take_if(|_| self.questions.is_empty()) {
            self.earlier += since.elapsed();
        }
    }

    pub fn total(&self) -> Duration {
        (self.earlier + self.since.map_or(Duration::ZERO, |since| since.elapsed())).min(MAX_PAUSE)
    }
}
