//! `search_tools`

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

use super::overview::target_status;
use crate::probe::answer::{Answer, ObjectExt, ProbeError, array};
use crate::probe::ranking;
use crate::probe::reconnector::ConnectionStatus;
use crate::probe::target::ProbeTarget;
use crate::probe::tool_set::ToolCard;
use crate::quota::offload_if;
use crate::wire::Object;

const MAX_RESULTS: usize = 10;
/// How long one of several servers may take to start before a search goes on without it.
const START_WAIT: Duration = Duration::from_secs(8);
/// A tool that cannot run is shown, so that the agent stops looking for it, but behind those that can.
const REFUSED_WEIGHT: f64 = 0.5;

pub async fn search_tools(targets: &[Arc<ProbeTarget>], query: &str) -> Answer {
    if !query.contains(char::is_alphanumeric) {
        return Err(ProbeError::invalid(
            "the query has no words",
            "Call search_tools with a few words for what you want to read.",
        ));
    }
    let ready = connect_all(targets).await;
    offload_if(true).await;
    let tool_sets: Vec<_> = targets.iter().map(|target| (target, target.tools())).collect();
    let cards: Vec<_> =
        tool_sets.iter().flat_map(|(target, tools)| tools.cards().map(move |card| (*target, card))).collect();
    let scores = ranking::scores(query, &cards.iter().map(|(_, card)| &card.document).collect::<Vec<_>>());
    let weighted = scores.into_iter().zip(cards).map(|(score, (target, card))| {
        (if card.is_usable() { score } else { score * REFUSED_WEIGHT }, target, card)
    });
    let mut found: Vec<_> = weighted.filter(|(score, ..)| *score > 0.0).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let missed = targets.iter().filter(|target| !ready.iter().any(|it| Arc::ptr_eq(it, target)));
    let missed: Vec<_> = missed.map(|target| target_status(target)).collect();
    let next_step = match (found.is_empty(), missed.is_empty()) {
        (false, _) => "Call inspect_tool with the tool_id that fits best.",
        (true, true) => {
            "Nothing matches. Search with other words, or call inspect_target to see all of a server's tools."
        }
        (true, false) => {
            "Nothing matches, but the tools of `unavailable_targets` could not be listed. Tell the user of them."
        }
    };
    Ok(Object::default()
        .with(
            "tools",
            array(found.iter().take(MAX_RESULTS).map(|(_, target, card)| search_hit(target, card))),
        )
        .and("tools_total", found.len())
        .and_some("unavailable_targets", (!missed.is_empty()).then(|| array(missed)))
        .with("next_step", next_step))
}

/// Starts all the servers at once, and returns those whose tools are current.
async fn connect_all(targets: &[Arc<ProbeTarget>]) -> Vec<Arc<ProbeTarget>> {
    let (mut connecting, mut ready) = (JoinSet::new(), Vec::new());
    for target in targets.iter().cloned() {
        let since = match target.reconnector.status() {
            ConnectionStatus::Starting(since) => since,
            _ => Instant::now(),
        };
        let is_alone = targets.len() == 1;
        connecting.spawn(target.quota().run(async move {
            let is_connected = tokio::select! {
                ready = target.connect() => ready.is_ok(),
                () = tokio::time::sleep_until((since + START_WAIT).into()), if !is_alone => false,
            };
            is_connected.then_some(target)
        }));
    }
    while let Some(ended) = connecting.join_next().await {
        ready.extend(ended.ok().flatten());
    }
    ready
}

fn search_hit(target: &ProbeTarget, card: &ToolCard) -> Object {
    Object::default()
        .and("tool_id", target.tool_id(card.name()))
        .and("target", target.name())
        .and("name", card.name())
        .and("summary", card.summary())
        .and("verdict", card.verdict())
        .and("price", target.rules().policy.price_of(card.name()))
        .and_all(&target.connection())
}
