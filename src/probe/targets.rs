//! One session's targets, found by name or by a tool's id.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::answer::ProbeError;
use super::target::ProbeTarget;
use crate::wire::clip;

pub struct ProbeTargets {
    pub all: Vec<Arc<ProbeTarget>>,
}

impl ProbeTargets {
    /// Ends every server that this session started.
    pub async fn close(&self) {
        let targets = self.all.iter().cloned();
        let closing: JoinSet<()> =
            targets.map(|target| async move { target.reconnector.close().await }).collect();
        closing.join_all().await;
    }

    pub fn named(&self, name: &str) -> Result<&Arc<ProbeTarget>, ProbeError> {
        self.all.iter().find(|target| target.name() == name).ok_or_else(|| {
            let known: Vec<&str> = self.all.iter().take(20).map(|target| target.name()).collect();
            ProbeError::new(
                "unknown_target",
                format!("there is no target named {:?}", clip(name, 100)),
                format!("Use a name from list_targets: {}.", known.join(", ")),
            )
        })
    }

    /// The target and the tool's name that a `tool_id` stands for.
    pub fn by_tool_id<'a>(&self, tool_id: &'a str) -> Result<(&Arc<ProbeTarget>, &'a str), ProbeError> {
        let mut targets = self.all.iter();
        let found = targets.find_map(|target| Some((target, tool_id.strip_prefix(&target.tool_id(""))?)));
        found.ok_or_else(|| ProbeError::unknown_tool_id(tool_id))
    }
}
