//! The names that probe mode does not suggest: likely secrets, and what belongs to the system.
//!
//! These only decide what is suggested. What may be read is the gate's to decide.

use crate::catalog::singular_words;
use crate::text::span::is_listed;

const SECRETS: &str = "apikey credential cred cvv dotenv env htpasswd keychain keyring keystore kubeconfig otp \
    passphrase passwd password pwd salt secret ssn totp vault";
const SECRET_KEYS: &str =
    "access api auth encryption license master payment private recovery session signing ssh";
const SYSTEM_SCHEMAS: &str = "information_schema mysql performance_schema sys system";
/// Where platforms and pipelines keep their own tables. A user may have such a schema too.
const SIDE_SCHEMAS: &str = "archive audit auth cron extension internal log realtime staging storage temp tmp";
const BOOKKEEPING: &str = "alembic databasechangelog databasechangeloglock flyway goose knex migration seaql";

/// Whether a tool, table, column or file of this name is likely to hold a secret.
pub fn is_likely_secret(name: &str) -> bool {
    let words = singular_words(name);
    let is_secret_pair = |pair: &[String]| match pair {
        [kind, key] if key == "key" => is_listed(kind, SECRET_KEYS),
        [first, second] => matches!(
            (first.as_str(), second.as_str()),
            ("token", "hash" | "digest")
                | ("card", "number")
                | ("service", "account")
                | ("connection", "string")
        ),
        _ => false,
    };
    words.iter().any(|word| is_listed(word, SECRETS))
        || words.last().is_some_and(|last| last == "token")
        || words.windows(2).any(is_secret_pair)
}

/// Whether a schema or a table is the engine's own.
pub fn is_system_name(name: &str) -> bool {
    is_listed(name, SYSTEM_SCHEMAS) || ["pg_", "sqlite_"].iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a schema's tables can wait until the others have been read.
pub fn is_side_schema(name: &str) -> bool {
    name.starts_with('_') || singular_words(name).iter().any(|word| is_listed(word, SIDE_SCHEMAS))
}

/// Whether a table's rows say nothing of the business, or are settings, which often hold credentials.
pub fn is_housekeeping(table: &str) -> bool {
    let words = singular_words(table);
    words.iter().any(|word| is_listed(word, BOOKKEEPING))
        || words.last().is_some_and(|last| is_listed(last, "config configuration setting"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_names_that_only_resemble_them() {
        for name in ["password_hash", "api_keys", "get-env", "resetToken", "getSecretValue", "card_number"] {
            assert!(is_likely_secret(name), "{name}");
        }
        for name in ["scan_keys", "token_count", "secretary", "environment", "order_key", "get_settings"] {
            assert!(!is_likely_secret(name), "{name}");
        }
    }
}
