//! `list_targets` and `inspect_target`.

use std::sync::Arc;
use std::time::Duration;

use crate::probe::answer::{Answer, ObjectExt, ProbeError, array};
use crate::probe::profile::EarlierProfile;
use crate::probe::reconnector::Connected;
use crate::probe::target::{ProbeTarget, ReadyTarget};
use crate::probe::tool_set::ToolCard;
use crate::probe::{abridge, profile};
use crate::text::span::cut;
use crate::wire::{Json, Object, clip, meta, method, next_cursor};

const CARD_BYTES: usize = 64 << 10;
const GUIDE_BYTES: usize = 16 << 10;
const LIST_BYTES: usize = 8 << 10;
const INSTRUCTION_CHARS: usize = 8000;
/// A server that is slow to list its resources or prompts does not hold up its tools.
const LIST_WAIT: Duration = Duration::from_secs(10);

pub fn list_targets(targets: &[Arc<ProbeTarget>]) -> Object {
    Object::default().with("targets", array(targets.iter().map(|target| target_status(target)))).with(
        "next_step",
        "Call search_tools for a task, or inspect_target to see one server. Each starts on first use.",
    )
}

/// A target's name, the state of its connection, and any problem with it.
pub fn target_status(target: &ProbeTarget) -> Object {
    let problem = target.connection_error().map(|error| error.reason);
    Object::default().and("name", target.name()).and_all(&target.connection()).and_some("problem", problem)
}

/// A cursor is the position of the next tool, and then of the next byte of the guide: `12` or `12.16000`.
pub async fn inspect_target(target: &ProbeTarget, cursor: Option<&str>) -> Answer {
    let (offset, guide_offset) =
        cursor.map_or(Some((0, Some(0))), parse_cursor).ok_or_else(ProbeError::bad_cursor)?;
    let ReadyTarget { open, tools, .. } =
        target.connect().await.map_err(|unavailable| target.probe_error(&unavailable.cause))?;
    let total = tools.cards().len();
    if offset > total || (offset == total && offset > 0 && guide_offset.is_none()) {
        return Err(ProbeError::bad_cursor());
    }
    let (earlier, guide_end) = match guide_offset {
        Some(offset) => earlier_profile(target, offset).await?,
        None => (None, None),
    };
    let next_step = match earlier {
        Some(_) => {
            "Read `earlier_profile.guide`, and call run_tool as it says. Probe only for what it lacks."
        }
        None => {
            "Call session_status, send its `gaps.suggested_probes` to execute_probe, and follow each answer's `gaps`."
        }
    };
    let (mut cards, mut bytes) = (Vec::new(), 0);
    for card in tools.cards().skip(offset).map(|card| Json::from(tool_card(target, card))) {
        bytes += card.as_str().len();
        if bytes > CARD_BYTES && !cards.is_empty() {
            break;
        }
        cards.push(card);
    }
    let next = match (offset + cards.len(), guide_end) {
        (next, Some(guide_end)) => Some(format!("{next}.{guide_end}")),
        (next, None) => (next < total).then(|| next.to_string()),
    };
    let is_first = offset == 0 && guide_offset == Some(0);
    let about = if is_first { about(&open).await } else { Object::default() };
    Ok(Object::default()
        .and("target", target.name())
        .and_all(&target.connection())
        .and_all(&about)
        .and_some("earlier_profile", earlier)
        .with("tool_cards", Json::array_of(&cards))
        .and("tool_cards_total", total)
        .and_some("next_cursor", next)
        .with("next_step", next_step))
}

fn parse_cursor(cursor: &str) -> Option<(usize, Option<usize>)> {
    Some(match cursor.split_once('.') {
        Some((tools, guide)) => (tools.parse().ok()?, Some(guide.parse().ok()?)),
        None => cursor.parse().ok().map(|tools| (tools, (tools == 0).then_some(0)))?,
    })
}

/// The last profile with its guide from `offset` on, cut at a line, and where the rest starts if there is any.
async fn earlier_profile(
    target: &ProbeTarget,
    offset: usize,
) -> Result<(Option<Json>, Option<usize>), ProbeError> {
    let Some(EarlierProfile { members, guide }) = profile::earlier(target).await else {
        return Ok((None, None));
    };
    let (mut shown, rest) = cut(guide.get(offset..).ok_or_else(ProbeError::bad_cursor)?, GUIDE_BYTES);
    if let Some(line_end) = shown.rfind('\n').filter(|_| !rest.is_empty()) {
        shown = cut(shown, line_end + 1).0;
    }
    let members = members.and("guide", shown).and_some("truncated", (!rest.is_empty()).then_some(true));
    Ok((Some(members.into()), (!rest.is_empty()).then_some(offset + shown.len())))
}

fn tool_card(target: &ProbeTarget, card: &ToolCard) -> Object {
    Object::default()
        .and("name", card.name())
        .and("tool_id", target.tool_id(card.name()))
        .and("description", card.tool.description())
        .and("input_schema", card.tool.listed_input_schema())
        .and("annotations", card.tool.annotations())
        .and_all(&card.verdict_members())
}

/// What the server says of itself, and offers besides tools.
async fn about(open: &Connected) -> Object {
    let initialize_result = &open.handshake.initialize_result;
    let server = initialize_result
        .get("serverInfo")
        .cloned()
        .or_else(|| initialize_result.object("_meta")?.remove(meta::SERVER_INFO));
    let server = server.and_then(|server| server.object()).map(|mut server| {
        server.retain(|key, _| matches!(key, "name" | "title" | "version"));
        abridge(&server.into(), LIST_BYTES).0
    });
    let (resources, prompts) = tokio::join!(
        list(open, method::RESOURCES_LIST, "resources"),
        list(open, method::PROMPTS_LIST, "prompts")
    );
    Object::default()
        .and("server", server)
        .and(
            "instructions",
            initialize_result.string("instructions").map(|text| clip(&text, INSTRUCTION_CHARS).into_owned()),
        )
        .and_all(&resources)
        .and_all(&prompts)
}

/// The start of the list under `key`, where the server has that capability.
async fn list(open: &Connected, method: &str, key: &str) -> Object {
    let nothing = Object::default().with(key, Json::array_of([]));
    let capabilities = open.handshake.initialize_result.object("capabilities");
    if capabilities.is_none_or(|offered| offered.get(key).is_none()) {
        return nothing;
    }
    let listing = open.session.own_request(open.handshake.era.request(method, Object::default()));
    let Ok(Ok(page)) = tokio::time::timeout(LIST_WAIT, listing).await else {
        return nothing.and(&format!("{key}_incomplete"), true);
    };
    let (listed, mut bytes) = (page.get(key).and_then(Json::array).unwrap_or_default(), 0);
    let fits = |entry: &&Json| {
        bytes += entry.as_str().len();
        bytes <= LIST_BYTES
    };
    let shown = Json::array_of(listed.iter().take_while(fits));
    let is_incomplete = bytes > LIST_BYTES || next_cursor(&page, open.handshake.era.is_modern()).is_some();
    nothing.with(key, shown).and_some(&format!("{key}_incomplete"), is_incomplete.then_some(true))
}
