//! Chooses the calls to suggest. Each is complete, new, and one that the gate would let through.

use std::collections::HashSet;

use super::Survey;
use super::field::{FieldKey, FieldStats};
use super::fill::{Fill, Filler, SuggestedProbe};
use super::results::CONTAINERS;
use super::subject::MatchStrength;
use crate::probe::call::fingerprint;
use crate::probe::files::FileRole;
use crate::probe::preflight::Preflight;
use crate::probe::skipped_names::is_likely_secret;
use crate::probe::statements::{DataSource, is_catalogue_tool};
use crate::probe::tool_set::ToolCard;
use crate::text::span::is_listed;

const MAX_SUGGESTIONS: usize = 3;
/// A tool is no longer suggested after this many refused, failed or empty calls.
const MAX_UNPRODUCTIVE_CALLS: u64 = 3;

pub struct Suggester<'a> {
    survey: &'a Survey,
    preflight: &'a Preflight,
    filler: Filler<'a>,
    /// The next statement of each catalogue that is not done.
    catalogues: Vec<(&'a DataSource, String)>,
    /// The one tool that lists folders, and the one that reads files.
    file_tools: [Option<&'a ToolCard>; 2],
}

impl<'a> Suggester<'a> {
    pub fn new(survey: &'a Survey, preflight: &'a Preflight) -> Self {
        let file_tools = [FileRole::Lister, FileRole::Reader].map(|role| role.best(&survey.tools));
        let mut this =
            Self { survey, preflight, filler: Filler::new(survey), catalogues: Vec::new(), file_tools };
        let next = |it: &'a DataSource| {
            Some((it, it.explorer.catalogue_statement(&|text| this.statement(it, text).is_some())?))
        };
        this.catalogues = survey.sources.iter().filter_map(next).collect();
        this
    }

    /// Catalogues come first, then samples and files, then tools that have shown nothing yet, and last the
    /// relations that were not tried. `fields` are ranked.
    pub fn suggestions(&self, fields: &[(&'a FieldKey, &'a FieldStats)]) -> Vec<SuggestedProbe<'a>> {
        let Survey { tools, usage, sources, .. } = self.survey;
        let catalogues = self.catalogues.iter().filter_map(|(source, text)| self.statement(source, text));
        let is_mapped =
            |source: &&DataSource| self.catalogues.iter().all(|(pending, _)| pending.tool != source.tool);
        let samples = sources.iter().filter(is_mapped).flat_map(|source| {
            let unread = source.explorer.schema().unread.keys();
            unread.filter_map(move |name| self.statement(source, &source.explorer.sample_statement(name)?))
        });
        let is_open = |card: &&ToolCard| {
            let has_own_plan = card.signature.statement().is_some() || self.is_file_tool(card);
            !has_own_plan && self.objection(card).is_none()
        };
        let is_worth_trying =
            |card: &&ToolCard| usage.unproductive_calls(card.name()) < MAX_UNPRODUCTIVE_CALLS;
        let mut new: Vec<_> = tools.usable().filter(|card| !usage.has_returned_data(card.name())).collect();
        new.sort_by_cached_key(|card| self.priority(card));
        let new =
            new.into_iter().filter(is_open).filter(is_worth_trying).filter_map(|card| self.offer(card, None));
        let is_rows = |tool| tools.card(tool).is_some_and(|card| card.signature.statement().is_some());
        let relations = fields.iter().filter(|(field_key, _)| !is_rows(&field_key.tool)).flat_map(
            |&(field_key, field)| {
                let has_more = is_listed(&field.subject.entity, CONTAINERS) && !field.unused.is_empty();
                let again =
                    field.consumers.iter().filter(move |it| has_more && it.strength >= MatchStrength::Likely);
                field.untried(field_key).chain(again).filter_map(move |consumer| {
                    let card = tools
                        .card(&consumer.tool)
                        .filter(is_open)
                        .filter(|it| has_more || is_worth_trying(it))?;
                    let parameter =
                        card.signature.parameters.get(consumer.parameter).filter(|it| !it.is_path)?;
                    self.offer(card, Some((&parameter.pointer, Fill::Observed(field_key, field))))
                })
            },
        );
        let mut suggested = HashSet::new();
        let others = new.chain(relations).filter(|probe| suggested.insert(probe.tool));
        catalogues.chain(samples).chain(self.files()).chain(others).take(MAX_SUGGESTIONS).collect()
    }

    fn files(&self) -> impl Iterator<Item = SuggestedProbe<'a>> {
        let (Survey { tools, usage, files, .. }, [lister, reader]) = (self.survey, self.file_tools);
        let open = move |(path, is_folder): (&str, bool)| {
            let card = if is_folder { lister.or(reader) } else { reader }?;
            self.offer(card, Some((&card.signature.path()?.pointer, Fill::Given(path.into(), None))))
        };
        let awaits_roots = FileRole::Roots.best(tools).is_some_and(|card| !usage.has_run(card.name()));
        // A tool that cannot be called without a path is no way to list the root.
        let can_list =
            lister.is_some() || reader.and_then(|it| it.signature.path()).is_some_and(|it| !it.is_required);
        let start =
            files.starting_points().filter(|_| can_list && !awaits_roots).find_map(|path| open((path, true)));
        start.into_iter().chain(files.unvisited().into_iter().filter_map(open))
    }

    fn statement(&self, source: &DataSource, text: &str) -> Option<SuggestedProbe<'a>> {
        let card = self.survey.tools.card(&source.tool)?;
        self.offer(card, Some((&card.signature.statement()?.0.pointer, Fill::Given(text.into(), None))))
    }

    fn offer(&self, card: &'a ToolCard, preset: Option<(&str, Fill<'a>)>) -> Option<SuggestedProbe<'a>> {
        self.filler.probe(card, preset).filter(|SuggestedProbe { tool, arguments, .. }| {
            !self.survey.usage.was_made(fingerprint(tool, arguments))
                && self.preflight.permits(tool, arguments)
        })
    }

    fn is_file_tool(&self, card: &ToolCard) -> bool {
        self.file_tools.iter().flatten().any(|chosen| chosen.name() == card.name())
    }

    /// Why a tool is never suggested, if it is not.
    pub fn objection(&self, card: &ToolCard) -> Option<&'static str> {
        let sources = &self.survey.sources;
        let is_covered = match (card.signature.statement(), FileRole::of(card)) {
            (Some(_), _) => sources.iter().all(|source| source.tool != card.name()),
            (_, Some(FileRole::Roots)) => false,
            (_, Some(_)) => !self.is_file_tool(card) && self.file_tools.iter().any(Option::is_some),
            _ => {
                is_catalogue_tool(&card.signature)
                    && (!self.catalogues.is_empty() || sources.have_catalogue())
            }
        };
        let is_secret = is_likely_secret(card.name());
        is_secret
            .then_some("Likely to show secrets.")
            .or(is_covered.then_some("Another tool shows the same."))
    }

    /// A sort key. Tools that can be called now come first, and among them those that may return ids for the
    /// others.
    pub fn priority(&self, card: &'a ToolCard) -> impl Ord + use<> {
        let ToolCard { signature, .. } = card;
        let missing =
            signature.required().filter(|(at, it)| self.filler.fill(card, *at, it).is_none()).count();
        let unproductive = self.survey.usage.unproductive_calls(card.name());
        (
            self.objection(card).is_some(),
            missing,
            unproductive,
            !signature.lists,
            signature.required().count(),
        )
    }

    /// What a tool needs, as a sentence.
    pub fn describe_needs(&self, card: &'a ToolCard) -> String {
        let (mut missing, mut known) = (Vec::new(), Vec::new());
        let statement = card.signature.statement().map(|(parameter, _)| &parameter.pointer);
        for (position, parameter) in card.signature.required().take(4) {
            match self.filler.fill(card, position, parameter) {
                Some(Fill::Observed(from, _)) => {
                    known.push(format!("{} from {}", parameter.name(), from.tool))
                }
                None if statement != Some(&parameter.pointer) => missing.push(parameter.name()),
                _ => known.push(parameter.name()),
            }
        }
        match (self.objection(card), missing.is_empty(), known.is_empty()) {
            (Some(objection), ..) => objection.to_owned(),
            (_, true, true) => "Needs no arguments.".to_owned(),
            (_, true, false) => format!("Takes {}.", known.join(", ")),
            (_, false, _) => format!("Needs {}, not seen yet.", missing.join(", ")),
        }
    }
}
