//! Finds the argument that is a tool's command line, where the operator has declared none.

use crate::effect::arguments::{CommandRole, command_by_key};
use crate::effect::members::Member;
use crate::effect::name::Name;
use crate::effect::vocabulary::{keys, verbs};

/// The argument that holds the program, or the whole line.
pub fn find_line<'a>(name: &Name, members: &'a [Member<'a>]) -> Option<&'a Member<'a>> {
    let candidates = || {
        members
            .iter()
            .filter(|member| member.role.command >= CommandRole::Maybe && member.outline.admits("string"))
    };
    let is_named_by_key =
        |member: &&Member<'_>| command_by_key(member.path.key(), &member.folded) >= CommandRole::Maybe;
    let is_program = |member: &&Member<'_>| matches!(&*member.folded, "executable" | "program");
    // What is typed into a running session may go to any program.
    let feeds_session = name.words().iter().any(|word| matches!(&**word, "interact" | "send" | "write"))
        || (verbs::FEED.has_any(name.words()) && members.iter().any(|member| member.folded == "pid"));
    let is_input = |member: &&Member<'_>| {
        !keys::COMMAND_PARTS.has(&member.folded)
            && !keys::WORKING_FOLDERS.has(&member.folded)
            && !keys::INERT.ends(&member.folded)
    };
    let only = || candidates().find(is_input).filter(|_| !feeds_session);
    candidates().find(is_named_by_key).or_else(|| candidates().find(is_program)).or_else(only)
}
