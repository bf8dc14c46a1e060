//! Fills a tool's parameters from what has been seen, with citations.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Survey;
use super::field::{FieldKey, FieldStats, Occurrence};
use super::signature::ToolParameter;
use super::subject::MatchStrength;
use crate::catalog::scalar_text;
use crate::probe::tool_set::ToolCard;
use crate::text::span::is_listed;

/// A call that is ready to send.
pub struct SuggestedProbe<'a> {
    pub tool: &'a str,
    pub arguments: Value,
    pub provenance: Vec<Value>,
}

#[derive(Clone)]
pub enum Fill<'a> {
    Observed(&'a FieldKey, &'a FieldStats),
    /// With the kind of citation that supports it, if there is one.
    Given(Value, Option<&'static str>),
}

/// Whether a field has not failed, and how well it matches.
type Rank = (bool, MatchStrength);

pub struct Filler<'a> {
    survey: &'a Survey,
    /// For each tool and parameter, the best field to fill it from, with its rank.
    best: HashMap<(&'a str, usize), (Rank, Fill<'a>)>,
}

impl<'a> Filler<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let mut best: HashMap<_, (_, _)> = HashMap::new();
        for (field_key, field) in survey.index.fields.iter().filter(|(_, field)| field.example.is_some()) {
            for consumer in &field.consumers {
                let has_failed = field.tried.contains(&consumer.tool)
                    && field.accepted_by.iter().all(|(tool, _)| *tool != consumer.tool);
                let (slot, rank) =
                    ((consumer.tool.as_str(), consumer.parameter), (!has_failed, consumer.strength));
                if best.get(&slot).is_none_or(|(known, _)| rank > *known) {
                    best.insert(slot, (rank, Fill::Observed(field_key, field)));
                }
            }
        }
        Self { survey, best }
    }

    /// How the required parameter at `position` can be filled.
    pub fn fill(&self, card: &'a ToolCard, position: usize, parameter: &ToolParameter) -> Option<Fill<'a>> {
        let observed = self.best.get(&(card.name(), position));
        let likely = observed.filter(|((_, strength), _)| *strength >= MatchStrength::Likely);
        let is_folder = is_listed(&parameter.subject.entity, "directory project repository root workspace");
        let saved = self.survey.index.saved_arguments.get(&parameter.pointer).cloned();
        // A listing shows names, and only the file tree knows their paths.
        let path = parameter.is_path.then(|| self.survey.files.example(is_folder)).flatten().map(Value::from);
        let fill = match saved.or(path) {
            Some(value) if parameter.is_path || likely.is_none() => Some(Fill::Given(value, None)),
            _ => likely.map(|(_, fill)| fill.clone()),
        };
        let declared = || parameter.declared_value.clone().map(|(value, kind)| Fill::Given(value, kind));
        fill.or_else(declared).or_else(|| observed.map(|(_, fill)| fill.clone()))
    }

    /// `preset` fills the parameter at one pointer, even an optional one. `None` where a value is missing.
    pub fn probe(&self, card: &'a ToolCard, preset: Option<(&str, Fill<'a>)>) -> Option<SuggestedProbe<'a>> {
        let parameters = card.signature.parameters.iter().enumerate();
        let fills = parameters.filter_map(|(position, it)| match &preset {
            Some((pointer, fill)) if *pointer == it.pointer => Some((true, it, Some(fill.clone()))),
            _ => it.is_required.then(|| (false, it, self.fill(card, position, it))),
        });
        let fills: Vec<_> = fills.collect();
        // The id that the call is about brings along the arguments under which it was found.
        let ids = fills
            .iter()
            .filter_map(|(is_preset, it, fill)| Some((is_preset, it, fill.as_ref()?.occurrence()?)));
        let main = ids.max_by_key(|(is_preset, ..)| *is_preset);
        let mut probe = SuggestedProbe { tool: card.name(), arguments: json!({}), provenance: Vec::new() };
        for (is_preset, parameter, fill) in &fills {
            let main = main.filter(|(_, own, _)| !is_preset && own.pointer != parameter.pointer);
            let inherited = main
                .filter(|_| parameter.subject.is_named)
                .and_then(|(.., id)| id.arguments.pointer(&parameter.pointer));
            let (value, source) =
                inherited.map(|value| (value.clone(), None)).or_else(|| fill.as_ref()?.value(parameter))?;
            let is_wrapped = parameter.is_list && !value.is_array();
            let pointer = parameter.pointer.clone() + if is_wrapped { "/0" } else { "" };
            probe.provenance.extend(source.map(|source| json!({"json_pointer": pointer, "source": source})));
            let slot = parameter.path.iter().try_fold(&mut probe.arguments, |object, key| {
                Some(object.as_object_mut()?.entry(key).or_insert_with(|| json!({})))
            });
            *slot? = if is_wrapped { Value::Array(vec![value]) } else { value };
        }
        Some(probe)
    }
}

impl<'a> Fill<'a> {
    fn occurrence(&self) -> Option<&'a Occurrence> {
        let Self::Observed(_, field) = self else { return None };
        field.unused.values().next().or(field.example.as_ref())
    }

    /// The value in the type that `parameter` takes, and the `source` of its citation.
    fn value(&self, parameter: &ToolParameter) -> Option<(Value, Option<Value>)> {
        if let Self::Given(value, kind) = self {
            return Some((value.clone(), kind.map(|kind| json!({"kind": kind}))));
        }
        let Occurrence { value, observation, pointer, .. } = self.occurrence()?;
        let value = match value.decode()? {
            number @ Value::Number(_) if !parameter.takes_number => scalar_text(&number)?.into(),
            Value::String(text) if !parameter.takes_text => Value::Number(text.parse().ok()?),
            value => value,
        };
        Some((
            value,
            Some(json!({"kind": "observed", "observation_id": observation, "json_pointer": pointer})),
        ))
    }
}
