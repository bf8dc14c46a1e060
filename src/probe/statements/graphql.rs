//! Explores a GraphQL API: introspection, then each root field that can be asked for a bounded result.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::explorer::{Explorer, Statement, StatementPurpose, StatementTest};
use super::schema::{FirstSeen, MAX_CHOICES, MAX_ENTITIES, MAX_FIELDS, Schema};
use crate::probe::model::{Basis, Choices, Entity, EntityKind, Field, ForeignKey};
use crate::probe::skipped_names::is_likely_secret;
use crate::text::span::is_listed;

const INTROSPECTION: &str = "query { __schema { queryType { name } mutationType { name } subscriptionType { name } \
    types { kind name enumValues { name } fields { name type { ...T } args { name defaultValue type { ...T } } } } } } \
    fragment T on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }";
const LIMITS: &str = "count first last limit pageSize perPage size take top";
/// The fields through which a page or a connection holds its items.
const ITEM_FIELDS: &str = "data edges items node nodes results";
const SAMPLE_ITEMS: usize = 3;
const MAX_SAMPLE_FIELDS: usize = 16;
const MAX_SAMPLE_DEPTH: usize = 2;

#[derive(Default)]
pub struct GraphApi {
    has_introspected: bool,
    /// The query that samples each type.
    samples: HashMap<String, String>,
    schema: Schema,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Introspection {
    query_type: TypeReference,
    mutation_type: Option<TypeReference>,
    subscription_type: Option<TypeReference>,
    types: Vec<TypeDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TypeDefinition {
    name: String,
    enum_values: Option<Vec<TypeReference>>,
    fields: Option<Vec<FieldDefinition>>,
}

/// Also an argument.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FieldDefinition {
    name: String,
    #[serde(rename = "type")]
    reference: TypeReference,
    #[serde(default)]
    args: Vec<FieldDefinition>,
    default_value: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TypeReference {
    kind: Option<String>,
    name: Option<String>,
    of_type: Option<Box<TypeReference>>,
}

type Types<'a> = HashMap<&'a str, &'a TypeDefinition>;

impl TypeReference {
    /// As the schema language writes it: `[Order!]!`.
    fn text(&self) -> String {
        match (self.kind.as_deref(), &self.of_type) {
            (Some("LIST"), Some(inner)) => format!("[{}]", inner.text()),
            (_, Some(inner)) => inner.text() + "!",
            (_, None) => self.named().to_owned(),
        }
    }

    fn innermost(&self) -> &Self {
        self.of_type.as_deref().map_or(self, Self::innermost)
    }

    fn named(&self) -> &str {
        self.innermost().name.as_deref().unwrap_or_default()
    }
}

impl FieldDefinition {
    /// Whether it can be selected as it is.
    fn is_plain(&self) -> bool {
        let is_required = |it: &Self| it.reference.text().ends_with('!') && it.default_value.is_none();
        let needs_value = self.args.iter().any(|it| is_required(it) && Some(&it.name) != self.limit());
        is_name(&self.name) && !is_likely_secret(&self.name) && !needs_value
    }

    fn limit(&self) -> Option<&String> {
        let is_limit = |it: &&Self| is_listed(&it.name, LIMITS) && it.reference.named() == "Int";
        self.args.iter().find(is_limit).map(|argument| &argument.name)
    }

    fn describe(&self, types: &Types<'_>) -> Field {
        let members = types.get(self.reference.named()).and_then(|it| it.enum_values.as_ref());
        let values =
            members.map(|all| all.iter().take(MAX_CHOICES).map(|it| it.named().to_owned()).collect());
        Field {
            name: self.name.clone(),
            type_name: self.reference.text(),
            choices: values.map(|values| Choices { basis: Basis::Declared, values }),
            arguments: self.args.iter().map(|it| (it.name.clone(), it.reference.text())).collect(),
            ..Field::default()
        }
    }

    /// The type whose items this field leads to, and a selection of its scalars. A list needs a limit above it.
    fn selection<'a>(
        &'a self,
        types: &Types<'a>,
        depth: usize,
        is_bounded: bool,
    ) -> Option<(&'a str, String)> {
        let limit = self.limit().map(|limit| format!("({limit}: {SAMPLE_ITEMS})"));
        let is_bounded = is_bounded || limit.is_some();
        if !self.is_plain()
            || depth > MAX_SAMPLE_DEPTH
            || (self.reference.text().contains('[') && !is_bounded)
        {
            return None;
        }
        let fields = types.get(self.reference.named())?.fields.as_ref()?;
        let mut items = fields.iter().filter(|field| is_listed(&field.name, ITEM_FIELDS));
        let (entity, inner) =
            items.find_map(|it| it.selection(types, depth + 1, is_bounded)).or_else(|| {
                let is_scalar =
                    |it: &&Self| matches!(it.reference.innermost().kind.as_deref(), Some("SCALAR" | "ENUM"));
                let scalars =
                    fields.iter().filter(is_scalar).filter(|it| it.is_plain() && it.limit().is_none());
                let names: Vec<_> = scalars.take(MAX_SAMPLE_FIELDS).map(|it| it.name.as_str()).collect();
                (!names.is_empty()).then(|| (self.reference.named(), names.join(" ")))
            })?;
        Some((entity, format!("{}{} {{ {inner} }}", self.name, limit.unwrap_or_default())))
    }
}

impl GraphApi {
    fn read_introspection(&mut self, data: &Value, observation: &str) -> Option<()> {
        let pointer = ["/data/__schema", "/__schema"].into_iter().find(|at| data.pointer(at).is_some())?;
        let found = Introspection::deserialize(data.pointer(pointer)?).ok()?;
        let types: Types<'_> = found.types.iter().map(|it| (it.name.as_str(), it)).collect();
        let writers =
            [&found.mutation_type, &found.subscription_type].map(|it| it.as_ref().map(TypeReference::named));
        let is_data = |it: &&TypeDefinition| !it.name.starts_with("__") && !writers.contains(&Some(&it.name));
        for definition in found.types.iter().filter(is_data).take(MAX_ENTITIES) {
            let Some(fields) = &definition.fields else { continue };
            let (name, fields) = (&definition.name, fields.iter().take(MAX_FIELDS));
            for field in fields.clone() {
                let (from, to) = (name.clone(), field.reference.named().to_owned());
                let key = ForeignKey { from, fields: vec![field.name.clone()], to, ..ForeignKey::default() };
                if types.get(field.reference.named()).is_some_and(|it| it.fields.is_some()) {
                    self.schema.keys.insert((name.clone(), field.name.clone()), key);
                }
            }
            let fields = fields.map(|field| field.describe(&types)).collect();
            let entity = Entity { name: name.clone(), kind: EntityKind::Type, fields, ..Entity::default() };
            self.schema.entities.insert(name.clone(), entity);
        }
        let root = found.query_type.named();
        self.schema.entities.move_index(self.schema.entities.get_index_of(root)?, 0);
        for field in types.get(root)?.fields.iter().flatten().take(MAX_FIELDS) {
            if let Some((entity, selection)) = field.selection(&types, 0, false)
                && !is_likely_secret(entity)
            {
                self.samples.entry(entity.to_owned()).or_insert_with(|| format!("query {{ {selection} }}"));
                let first_seen =
                    FirstSeen { observation: observation.to_owned(), pointer: format!("{pointer}/types") };
                self.schema.unread.insert(entity.to_owned(), first_seen);
            }
        }
        Some(())
    }
}

impl Explorer for GraphApi {
    fn language(&self) -> String {
        "graphql".to_owned()
    }

    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn record(&mut self, statement: &Statement<'_>) -> StatementPurpose {
        if statement.text == INTROSPECTION {
            if let (false, Some((observation, data))) = (self.has_introspected, &statement.result) {
                self.read_introspection(data, observation);
            }
            self.has_introspected = true;
            return StatementPurpose::Catalogue;
        }
        let Some((name, _)) = self.samples.iter().find(|(_, sample)| *sample == statement.text) else {
            return StatementPurpose::Own;
        };
        self.schema.mark_read(name);
        if let Some(entity) = self.schema.entities.get_mut(name).filter(|_| statement.result.is_some()) {
            entity.sample = Some(statement.text.to_owned());
        }
        StatementPurpose::Sample
    }

    fn catalogue_statement(&self, is_permitted: StatementTest<'_>) -> Option<String> {
        (!self.has_introspected && is_permitted(INTROSPECTION)).then(|| INTROSPECTION.to_owned())
    }

    fn sample_statement(&self, entity: &str) -> Option<String> {
        self.samples.get(entity).cloned()
    }
}

/// A server's text goes into a query only if it is one name.
fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
