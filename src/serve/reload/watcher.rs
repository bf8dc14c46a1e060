//! Notices that the config has changed.
//!
//! The settings are resolved again each second and compared. That follows every way of changing a file: an edit in
//! place, a rename over it, a swap of links as Kubernetes makes, and a new token in a file that the config names.

use std::time::Duration;

use tokio::time::sleep;

use crate::config::{Flags, Settings};
use crate::serve::signals::HangUps;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The first half of a file may be valid and lack its deny rules, so a change must stay the same for this long.
const SETTLE_TIME: Duration = Duration::from_millis(250);

/// The config's text with the values that it reads from other files, or why it cannot be used.
type Version = Result<(String, Vec<(String, String)>), String>;

pub struct ConfigWatcher {
    flags: Flags,
    hang_ups: HangUps,
    reported: Version,
}

impl ConfigWatcher {
    pub fn new(flags: Flags, running: &Settings, hang_ups: HangUps) -> Self {
        Self { flags, hang_ups, reported: version(Ok(running)) }
    }

    /// Resolves once for each change, and at once on SIGHUP.
    pub async fn next(&mut self) -> Result<Settings, String> {
        let mut unsettled = None;
        loop {
            let is_asked = tokio::select! {
                () = self.hang_ups.next() => true,
                () = sleep(if unsettled.is_some() { SETTLE_TIME } else { POLL_INTERVAL }) => false,
            };
            let flags = self.flags.clone();
            let resolved =
                tokio::task::spawn_blocking(|| Settings::resolve(flags).map_err(|it| it.to_string()));
            let resolved = resolved.await.unwrap_or_else(|error| Err(error.to_string()));
            let found = version(resolved.as_ref());
            if is_asked || unsettled.as_ref() == Some(&found) {
                self.reported = found;
                return resolved;
            }
            unsettled = (found != self.reported).then_some(found);
        }
    }
}

fn version(resolved: Result<&Settings, &String>) -> Version {
    resolved.map(|settings| (settings.config_text.clone(), settings.credentials())).map_err(String::clone)
}
