//! What a record says about its own values: that they are secret, or what they are called.

use ahash::AHashSet;

use super::keys::KeyRole;
use super::mark::{Mark, Meaning};
use super::names::{NameClassifier, repeats_name};
use super::threshold::SecretRule;
use crate::text::event::Scalar;
use crate::text::span::is_listed;

/// The types of Kubernetes Secrets, and those that stores, CI systems and password managers give to secrets.
const SECRET_TYPES: &str = "secret secrets secret_text securestring secure_string concealed password encrypted sensitive \
    opaque kubernetes.io/tls kubernetes.io/dockercfg kubernetes.io/dockerconfigjson kubernetes.io/basic-auth \
    kubernetes.io/ssh-auth kubernetes.io/service-account-token bootstrap.kubernetes.io/token helm.sh/release.v1";
const MAX_LABEL: usize = 96;

/// A scalar directly in a record.
#[derive(Clone, Copy)]
pub struct Member<'t> {
    pub key: &'t str,
    pub role: KeyRole,
    pub scalar: Scalar<'t>,
}

/// A value whose record is still open, since its name or the declaration may come after it.
pub struct PendingValue<'t> {
    pub key: &'t str,
    pub scalar: Scalar<'t>,
    /// The depth of the nearest record whose value it is, and the role of its key there.
    pub value_of: Option<(usize, KeyRole)>,
}

/// A record that has been read whole.
pub struct Record<'r, 't> {
    pub members: &'r [Member<'t>],
    pub depth: usize,
    /// Whether something nested in it has declared it secret.
    pub is_secret: bool,
    /// Whether it has the form of a resource in Terraform's state.
    pub is_resource: bool,
    /// The keys that it lists as sensitive.
    pub sensitive: &'r [&'t str],
}

impl<'t> Record<'_, 't> {
    /// Marks those of the values inside it that it says something about. Returns whether it says anything.
    pub fn judge(
        &self,
        values: &[PendingValue<'t>],
        names: &NameClassifier<'_>,
        marks: &mut Vec<Mark<'t>>,
    ) -> bool {
        let declares =
            |member: &Member<'_>| declares_secret(member) || (self.is_resource && is_secret_resource(member));
        let is_secret = self.is_secret || self.members.iter().any(declares);
        let (is_media, label) = (self.members.iter().any(declares_media), label(self.members, names));
        if !is_secret && !is_media && label.is_none() && self.sensitive.is_empty() {
            return false;
        }
        let sensitive: AHashSet<&str> = self.sensitive.iter().copied().collect();
        for PendingValue { key, scalar, value_of } in values {
            let role = value_of.filter(|(depth, _)| *depth >= self.depth).map(|(_, role)| role);
            let label = label.filter(|(name, _)| !repeats_name(name, scalar.text));
            let rule = match role {
                _ if sensitive.contains(key) => Some(SecretRule::DECLARED),
                Some(KeyRole::Content) if is_secret => Some(SecretRule::DECLARED.doubted()),
                // A listing of secrets counts their values.
                Some(_) if key.eq_ignore_ascii_case("data") && scalar.text.parse::<u8>().is_ok() => None,
                Some(_) if is_secret => Some(SecretRule::DECLARED),
                Some(KeyRole::Value) => label.map(|(_, rule)| rule),
                Some(_) => label.map(|(_, rule)| rule.doubted()),
                None => None,
            };
            let meaning = rule.map(Meaning::Secret).or(is_media.then_some(Meaning::Media));
            marks.extend(meaning.map(|meaning| Mark::new(*scalar, meaning)));
        }
        true
    }
}

/// Whether a record with this member is a secret, whatever its keys are called.
fn declares_secret(member: &Member<'_>) -> bool {
    let text = member.scalar.text;
    match member.role {
        KeyRole::Flag => is_listed(text, "true t yes 1"),
        KeyRole::Type => is_listed(text, SECRET_TYPES),
        // Google's and Azure's stores answer with the secret's address.
        KeyRole::Label | KeyRole::Id => {
            (text.starts_with("projects/") || text.starts_with("https://"))
                && text.split('/').any(|part| part == "secrets")
                && is_listed(member.key, "name id")
                && !text.contains("/blob/")
        }
        // Vault's answers have a lease only if they hold a secret.
        _ => member.key == "lease_duration" && text != "0",
    }
}

/// Whether this member gives the type of a Terraform resource that stores a secret.
fn is_secret_resource(member: &Member<'_>) -> bool {
    member.key == "type"
        && member.scalar.text.split('_').skip(1).any(|word| matches!(word, "secret" | "password"))
}

/// The members that are secret by the standard which the record follows: a JSON Web Key's, or the answer of a
/// key management service.
pub fn standard_secrets<'m, 't>(members: &'m [Member<'t>]) -> impl Iterator<Item = &'m Member<'t>> {
    let secret_keys = members.iter().find_map(|member| match member.key {
        "kty" => Some("d p q dp dq qi k"),
        "CiphertextBlob" | "EncryptionAlgorithm" => Some("Plaintext"),
        _ => None,
    });
    secret_keys.into_iter().flat_map(|keys| members.iter().filter(|member| is_listed(member.key, keys)))
}

/// Whether the record's data is an image or a sound.
fn declares_media(member: &Member<'_>) -> bool {
    member.role == KeyRole::Type
        && member.scalar.text.split(['/', '\\']).next().is_some_and(|top| matches!(top, "image" | "audio"))
}

/// The member that gives the record's value a secret's name, with the rule for that value.
fn label<'t>(members: &[Member<'t>], names: &NameClassifier<'_>) -> Option<(&'t str, SecretRule)> {
    let rule_of = |member: &Member<'t>| {
        let name = member.scalar.text;
        let is_name = name.len() <= MAX_LABEL && name.bytes().filter(|&byte| byte == b' ').count() <= 3;
        Some((name, names.secret_rule(if is_name { name } else { "" })?))
    };
    // `setting` is the value in PostgreSQL's list of settings, and the name in others.
    let has_other_value = || members.iter().filter(|member| member.role == KeyRole::Value).count() > 1;
    let is_label = |member: &&Member<'t>| {
        member.role == KeyRole::Label || (member.key.eq_ignore_ascii_case("setting") && has_other_value())
    };
    let mut others =
        members.iter().filter(|member| matches!(member.role, KeyRole::Other | KeyRole::Id | KeyRole::Type));
    members
        .iter()
        .filter(is_label)
        .find_map(rule_of)
        .or_else(|| others.find_map(rule_of).map(|(name, rule)| (name, rule.doubted())))
}
