//! Auth settings.

use schemars::JsonSchema;
use serde::Deserialize;

use super::ConfigError;
use super::expand::Expander;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Auth {}

impl Auth {
    pub(super) fn expanded(&self, _: &mut Expander) -> Result<Self, ConfigError> {
        Ok(self.clone())
    }
}
