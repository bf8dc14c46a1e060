//! Finds the calls that a dispatcher is asked to make.

use serde_json::{Map, Value};

use super::findings::Findings;
use super::objections;
use super::role::Callee;
use super::signature::Signature;
use crate::effect::declarations::Declarations;
use crate::effect::facts::{InnerCall, ObjectionKind};
use crate::effect::vocabulary::keys;
use crate::wire::{Bounds, check_every_key, fold_case, is_within, pointer_step};

const MAX_NAME_BYTES: usize = 256;
/// For arguments that are passed as JSON in a string.
const BOUNDS: Bounds = Bounds { bytes: usize::MAX, nesting: 64, values: 100_000 };

/// The calls that the members of the object at `pointer` spell out. A member that names a tool in any other way
/// keeps the objection that the scan has to it.
pub fn find_calls(members: &Map<String, Value>, pointer: &str, signature: &Signature) -> Vec<InnerCall> {
    let holds_arguments = |key: &str| signature.role(key).is_inner_arguments;
    let names_tool = |key: &str| {
        signature.declared(key).is_some_and(|role| role.callee >= Callee::WithArguments)
            && signature.top_level.contains(key) == pointer.is_empty()
            && !holds_arguments(key)
    };
    let mut names = members.iter().filter(|(key, value)| value.is_string() && names_tool(key));
    let tool = names.clone().find(|(key, _)| keys::TOOLS.has(&fold_case(key))).or_else(|| names.next());
    let Some((key, name)) = tool else { return Vec::new() };
    let at = |key: &str| format!("{pointer}{}", pointer_step(key));
    let holders = members.iter().filter(|(key, _)| holds_arguments(key));
    let mut given: Vec<_> = holders.map(|(key, value)| (Some(at(key)), value)).collect();
    // Some dispatchers take the inner arguments beside the name.
    let beside = members.iter().filter(|(key, _)| signature.declared(key).is_none() && !holds_arguments(key));
    let beside = Value::Object(beside.map(|(key, value)| (key.clone(), value.clone())).collect());
    if given.is_empty() || beside.as_object().is_some_and(|beside| !beside.is_empty()) {
        given.push((None, &beside));
    }
    let calls = given.into_iter().map(|(holder, given)| call(&at(key), name, holder, given));
    calls.collect::<Option<_>>().unwrap_or_default()
}

/// Adds the calls that the operator's `dispatch` rules point to.
pub fn find_declared_calls(declarations: &Declarations, arguments: &Value, findings: &mut Findings) {
    for (tool, holder) in &declarations.inner_tools {
        let given = match holder {
            // `find` misses a member that exists only if another key differs from it just in case.
            Some(holder) => holder
                .find(arguments)
                .or(arguments.pointer(&holder.pointer).is_none().then_some(&Value::Null)),
            None => Some(&Value::Null),
        };
        findings.object(objections::inner_call(&tool.written).at(&tool.pointer));
        let found = tool.find(arguments).zip(given).and_then(|(name, given)| {
            call(&tool.pointer, name, holder.as_ref().map(|holder| holder.pointer.clone()), given)
        });
        findings.inner_calls.retain(|call| found.is_some() || call.pointer != tool.pointer);
        findings.inner_calls.extend(found);
    }
    replace_objections(findings);
}

/// Keeps the calls that the scan objected to, and replaces each such objection with `CallByCall`.
fn replace_objections(findings: &mut Findings) {
    let Findings { objections, inner_calls, .. } = findings;
    inner_calls.retain(|call| {
        objections
            .iter()
            .any(|found| found.kind == ObjectionKind::InnerCall && found.argument == call.pointer)
    });
    for objection in objections.iter_mut().filter(|objection| objection.kind == ObjectionKind::InnerCall) {
        if inner_calls.iter().any(|call| call.pointer == objection.argument) {
            *objection = objections::call_by_call().at(&objection.argument);
        }
    }
    // The inner tool says what its arguments are. A statement that writes is refused anywhere.
    objections.retain(|found| {
        let mut holders = inner_calls.iter().filter_map(|call| call.holder.as_deref());
        matches!(found.kind, ObjectionKind::Statement | ObjectionKind::Limit | ObjectionKind::CallByCall)
            || !holders.any(|holder| is_within(&found.argument, holder))
    });
    objections.dedup();
}

fn call(pointer: &str, name: &Value, holder: Option<String>, given: &Value) -> Option<InnerCall> {
    let is_plain = |name: &&str| {
        (1..=MAX_NAME_BYTES).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/".contains(&byte))
            && !name.contains("..")
    };
    let name = name.as_str().filter(is_plain)?.to_owned();
    let arguments = match given {
        Value::Null => Value::Object(Map::new()),
        Value::String(json) => {
            check_every_key(json, BOUNDS).ok().and_then(|()| serde_json::from_str(json).ok())?
        }
        other => other.clone(),
    };
    arguments.is_object().then(|| InnerCall { pointer: pointer.to_owned(), name, arguments, holder })
}
