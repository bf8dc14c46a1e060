//! What the keys above a value say about it.

use super::keys::KeyRole;
use super::names::NameClass;
use super::threshold::{SecretRule, Threshold};

#[derive(Clone, Copy, Default)]
pub struct Inherited {
    pub rule: Option<SecretRule>,
    pub is_exempt: bool,
    /// The nearest key that holds a record's value: the depth of that record, and the key's role.
    pub value_of: Option<(usize, KeyRole)>,
    /// Whether a record further out may still declare the value secret.
    pub is_pending: bool,
    /// Whether the value names an attribute that is secret.
    pub names_sensitive: bool,
}

impl Inherited {
    /// What is inherited under `key`, in a record at `depth`.
    pub fn under(self, key: &str, (role, class): (KeyRole, NameClass), depth: usize) -> Self {
        let rule = match (class, self.rule) {
            (NameClass::Secret(rule), _) => Some(rule),
            (NameClass::Plain, Some(above)) => passed_down(above, key, role),
            _ => None,
        };
        let value_of = match (role, self.value_of) {
            (KeyRole::Content, Some((_, KeyRole::Data))) => Some((depth, KeyRole::Data)),
            _ if role.holds_value() => Some((depth, role)),
            _ => self.value_of,
        };
        Self {
            rule,
            is_exempt: self.is_exempt || matches!(class, NameClass::Exempt),
            value_of,
            is_pending: self.is_pending
                || matches!(role, KeyRole::Value | KeyRole::Data | KeyRole::Attributes),
            names_sensitive: self.names_sensitive || role == KeyRole::SensitiveNames,
        }
    }
}

/// The rule for a member of a record that stands under a secret's name. Most members only describe the secret.
fn passed_down(rule: SecretRule, key: &str, role: KeyRole) -> Option<SecretRule> {
    match role {
        KeyRole::Value => Some(rule),
        KeyRole::Content => Some(rule.doubted()),
        KeyRole::Id if key == "number" && rule.is_personal() => Some(rule),
        KeyRole::Label | KeyRole::Type | KeyRole::Id | KeyRole::Metadata
            if !key.to_ascii_lowercase().ends_with("key") =>
        {
            None
        }
        _ if rule.is_personal() => Some(rule),
        _ => Some(SecretRule { threshold: Threshold::Random, ..rule }),
    }
}
