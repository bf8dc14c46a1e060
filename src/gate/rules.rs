//! The operator's rules, as they bear on one tool.

use std::sync::Arc;

use serde_json::Value;

use super::refusal::{Code, Refusal};
use crate::config::Policy;
use crate::effect::{ArgumentPath, Declarations, Options};
use crate::wire::{Json, is_within};

#[derive(Clone, Default)]
pub struct ToolRules {
    /// The pattern of a rule that denies the tool.
    denied_by: Option<String>,
    /// The pattern of a rule that allows the tool.
    pub allowed_by: Option<String>,
    pub is_allowed_by_name: bool,
    pub allows_proven: bool,
    /// From `when`: arguments, and the only values that each may have.
    conditions: Vec<(ArgumentPath, Vec<Value>)>,
}

/// What the rules for `tool` say that its arguments are.
pub fn declarations(policy: &Policy, tool: &str, options: &Arc<Options>) -> Declarations {
    let rules = || policy.rules_for(tool).map(|(_, rule)| rule);
    Declarations {
        statements: rules()
            .filter_map(|rule| Some((ArgumentPath::new(rule.statement.as_ref()?), rule.language)))
            .collect(),
        inner_tools: rules()
            .filter_map(|rule| rule.dispatch.as_ref())
            .map(|dispatch| {
                (ArgumentPath::new(&dispatch.tool), dispatch.arguments.as_deref().map(ArgumentPath::new))
            })
            .collect(),
        options: Arc::clone(options),
    }
}

impl ToolRules {
    pub fn new(policy: &Policy, tool: &str) -> Self {
        let mut rules = Self { allows_proven: policy.allow_proven, ..Self::default() };
        for (pattern, rule) in policy.rules_for(tool) {
            if rule.deny {
                rules.denied_by = Some(pattern.as_str().to_owned());
            }
            if rule.allow && !rules.is_allowed_by_name {
                rules.allowed_by = Some(pattern.as_str().to_owned());
                rules.is_allowed_by_name = pattern.names(tool);
            }
            rules
                .conditions
                .extend(rule.when.iter().map(|(path, values)| (ArgumentPath::new(path), values.clone())));
        }
        rules
    }

    /// Fails if the tool is denied whatever its arguments are.
    pub fn check_tool(&self) -> Result<(), Refusal> {
        let (rule, reason) =
            match (&self.denied_by, self.conditions.iter().find(|(_, values)| values.is_empty())) {
                (Some(pattern), _) => {
                    (format!("deny:{pattern}"), format!("the operator's rule `{pattern}` denies this tool"))
                }
                (None, Some((ArgumentPath { written, .. }, _))) => (
                    format!("when:{written}"),
                    format!("the operator's rule allows no value for `{written}`"),
                ),
                (None, None) => return Ok(()),
            };
        Err(Refusal { rule, ..Refusal::new(Code::DeniedByRule, reason, "Use another tool.") })
    }

    pub fn check_conditions(&self, arguments: &Value) -> Result<(), Refusal> {
        for (path, values) in &self.conditions {
            if !path.find(arguments).is_some_and(|given| is_among(given, values)) {
                let (path, values) = (&path.written, one_of(values));
                let reason = format!("the operator allows this tool only where `{path}` is {values}");
                let next_step = format!("Give `{path}` such a value, once and under exactly that name.");
                return Err(Refusal {
                    rule: format!("when:{path}"),
                    ..Refusal::new(Code::DeniedByRule, reason, next_step)
                });
            }
        }
        Ok(())
    }

    /// The `when` that lists the values of the argument at `pointer`.
    pub fn condition_on(&self, pointer: &str) -> Option<&str> {
        let (path, _) = self.conditions.iter().find(|(path, _)| is_within(pointer, &path.pointer))?;
        Some(&path.written)
    }

    /// What the rules ask of a call, for a person to read.
    pub fn demands(&self) -> impl Iterator<Item = String> {
        self.conditions.iter().map(|(path, values)| format!("`{}` is {}", path.written, one_of(values)))
    }
}

/// A list passes where each of its items would.
fn is_among(given: &Value, values: &[Value]) -> bool {
    let is_list_of_them =
        |items: &Vec<Value>| !items.is_empty() && items.iter().all(|item| values.contains(item));
    values.contains(given) || given.as_array().is_some_and(is_list_of_them)
}

fn one_of(values: &[Value]) -> String {
    values.iter().map(|value| Json::of(value).as_str().to_owned()).collect::<Vec<_>>().join(" or ")
}
