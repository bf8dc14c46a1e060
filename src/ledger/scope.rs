//! The owner of one target's observations and budget.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::sole_writer::{OwnRecords, SoleWriter};
use crate::config::auth::{JWT_SCOPE, TOKEN_SCOPE};

#[derive(Debug)]
pub struct Scope {
    pub target: String,
    pub name: String,
    /// A caller's budget is the same under every role. Its observations are not: one role may not see another's.
    pub role: Option<String>,
    /// What the target's rows are stored under: see `target_key`.
    pub(super) key: String,
    /// Held while the store is searched, so that one scope takes no more than one connection for that.
    pub(super) searching: tokio::sync::Mutex<()>,
    is_persistent: bool,
    /// Whether the in-memory index lacks one of this process's observations in the scope.
    outgrew_index: AtomicBool,
    /// A scope that nothing uses is dropped, and `outgrew_index` with it. So the index may lack the observations
    /// before this entry, even those of this process.
    pub(super) first_entry: i64,
    pub(super) own_records: Mutex<Option<OwnRecords>>,
    term_seed: u64,
}

/// The scopes in use. All sessions in a scope get the same one.
#[derive(Default)]
pub struct Scopes(Mutex<HashMap<[String; 3], Weak<Scope>>>);

impl Scopes {
    /// Other processes, earlier or at the same time, may use a persistent scope too.
    pub fn get(
        &self,
        target: &str,
        key: String,
        name: &str,
        role: Option<&str>,
        is_persistent: bool,
        sole_writer: &SoleWriter,
    ) -> Arc<Scope> {
        let (mut open, id) = (self.0.lock(), [target, name, role.unwrap_or_default()].map(str::to_owned));
        if let Some(scope) = open.get(&id).and_then(Weak::upgrade) {
            return scope;
        }
        let scope = Arc::new(Scope {
            target: target.to_owned(),
            name: name.to_owned(),
            role: role.map(str::to_owned),
            term_seed: [&key, name]
                .into_iter()
                .chain(role)
                .flat_map(|part| [part, "\0"])
                .fold(FNV_OFFSET, fnv),
            key,
            searching: tokio::sync::Mutex::default(),
            is_persistent,
            outgrew_index: AtomicBool::new(false),
            first_entry: sole_writer.next_entry(),
            own_records: Mutex::default(),
        });
        if open.len() == open.capacity() {
            open.retain(|_, scope| scope.strong_count() > 0);
        }
        open.insert(id, Arc::downgrade(&scope));
        scope
    }
}

impl Scope {
    pub fn is_persistent(&self) -> bool {
        self.is_persistent
    }

    /// The name, if it is that of an authenticated caller.
    pub fn caller(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| name.starts_with(TOKEN_SCOPE) || name.starts_with(JWT_SCOPE))
    }

    /// The index key of a value seen in this scope. Terms are stored, so this hash is part of the format.
    pub fn term(&self, value: &str) -> u64 {
        fnv(self.term_seed, value)
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.shares_budget_with(other) && self.role == other.role
    }

    pub(super) fn shares_budget_with(&self, other: &Self) -> bool {
        self.key == other.key && self.name == other.name
    }

    /// Whether the store may hold observations of this scope that the in-memory index lacks.
    pub(super) fn may_have_more_stored(&self) -> bool {
        self.is_persistent || self.outgrew_index()
    }

    pub(super) fn outgrew_index(&self) -> bool {
        self.outgrew_index.load(Ordering::Acquire)
    }

    pub(super) fn mark_outgrown(&self) {
        self.outgrew_index.store(true, Ordering::Release);
    }
}

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;

/// 64-bit FNV-1a. The standard library's hashers may change between releases.
fn fnv(state: u64, text: &str) -> u64 {
    text.bytes().fold(state, |state, byte| (state ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
