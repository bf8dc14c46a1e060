//! A file in `programs/`, and what it is loaded into. `programs/README.md` describes the format.

use std::collections::HashMap;

use serde::Deserialize;

use super::grammar::{Grammar, split_entries};
use super::kind::{ValueKind, ValueRole};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProgramFile {
    pub same_as: Option<String>,
    reader: Option<Reader>,
    options: String,
    operands: Option<String>,
    requires: String,
    any_option: bool,
    options_first: bool,
    operand_ends_options: bool,
    whole_options: bool,
    inherit: bool,
    reads_folder: bool,
    reads_folder_with: String,
    is_remote: bool,
    writes: bool,
    writing_options: String,
    writing_commands: String,
    sets: HashMap<String, String>,
    kinds: HashMap<String, ValueKind>,
    group_options: HashMap<String, String>,
    grammar: Grammar,
    form: Vec<FormEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FormEntry {
    commands: String,
    options: String,
    operands: String,
    requires: String,
    options_first: bool,
    reads_folder: bool,
    is_remote: bool,
    stdin: Option<ValueRole>,
    prints: Option<Prints>,
}

/// What a form prints, where that is safe to use as arguments.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prints {
    /// Words with no space or glob character, none of which is an option.
    Names,
    /// Whole lines of its input.
    Input,
}

/// The code that reads a program whose arguments are not just options and operands.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reader {
    Aws,
    Az,
    Find,
    Gcloud,
    Printf,
    Test,
}

#[derive(Clone)]
pub enum Takes {
    Nothing,
    /// A value only if it is in the same word.
    Attached(ValueKind),
    /// A value that is required, and must be in the same word.
    Joined(ValueKind),
    Values(Vec<ValueKind>),
}

impl Takes {
    pub fn kinds(&self) -> &[ValueKind] {
        match self {
            Self::Nothing => &[],
            Self::Attached(kind) | Self::Joined(kind) => std::slice::from_ref(kind),
            Self::Values(kinds) => kinds,
        }
    }
}

pub type OptionTable = HashMap<String, Takes>;

pub struct Operand {
    pub kind: ValueKind,
    pub is_required: bool,
    pub repeats: bool,
}

/// One way to call a program, like a line of its synopsis.
pub struct Form {
    pub options: OptionTable,
    pub operands: Vec<Operand>,
    /// One of these options must be given.
    pub requires: Vec<String>,
    pub options_first: bool,
    pub reads_folder: bool,
    pub is_remote: bool,
    /// The language of the statements that it reads from its input.
    pub stdin: Option<ValueRole>,
    pub prints: Option<Prints>,
}

/// The program itself, a subcommand or a group of them.
#[derive(Default)]
pub struct CommandNode {
    /// The options that may stand before the next subcommand.
    pub options: OptionTable,
    /// Indexes into the program's forms, in the order in which they are tried.
    pub forms: Vec<usize>,
    pub children: HashMap<String, CommandNode>,
    pub writes: bool,
}

pub struct Program {
    pub reader: Option<Reader>,
    pub root: CommandNode,
    pub forms: Vec<Form>,
    pub any_option: bool,
    pub whole_options: bool,
    /// Whether every version takes all words after the first operand for operands.
    pub operand_ends_options: bool,
    /// Whether the root's options may also follow a subcommand.
    pub inherit: bool,
    pub writing_options: Vec<String>,
    /// The options with which it reads the current folder, if it is given no path.
    pub reads_folder_with: Vec<String>,
    pub grammar: Grammar,
}

impl CommandNode {
    fn descend(&mut self, command: &str) -> &mut Self {
        command.split_whitespace().fold(self, |node, word| node.children.entry(word.to_owned()).or_default())
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

impl ProgramFile {
    pub fn load(mut self) -> Result<Program, String> {
        if let Some(operands) = self.operands.take() {
            let (requires, reads_folder) = (self.requires.clone(), self.reads_folder);
            self.form.push(FormEntry { operands, requires, reads_folder, ..FormEntry::default() });
        }
        let mut root = CommandNode {
            options: self.option_table(&self.options)?,
            writes: self.writes,
            ..CommandNode::default()
        };
        for (index, entry) in self.form.iter().enumerate() {
            if entry.commands.is_empty() {
                root.forms.push(index);
            }
            split_entries(&entry.commands).for_each(|command| root.descend(command).forms.push(index));
        }
        for (command, options) in &self.group_options {
            root.descend(command).options = self.option_table(options)?;
        }
        split_entries(&self.writing_commands).for_each(|command| root.descend(command).writes = true);
        Ok(Program {
            reader: self.reader,
            root,
            forms: self.form.iter().map(|entry| self.form(entry)).collect::<Result<_, _>>()?,
            any_option: self.any_option,
            whole_options: self.whole_options,
            operand_ends_options: self.operand_ends_options,
            inherit: self.inherit,
            writing_options: words(&self.writing_options),
            reads_folder_with: words(&self.reads_folder_with),
            grammar: self.grammar,
        })
    }

    fn form(&self, entry: &FormEntry) -> Result<Form, String> {
        let operand = |text: &str| {
            let kind = self.kind(text.trim_end_matches(['*', '!']))?;
            Ok::<_, String>(Operand { kind, is_required: text.ends_with('!'), repeats: text.contains('*') })
        };
        Ok(Form {
            options: self.option_table(&entry.options)?,
            operands: entry.operands.split_whitespace().map(operand).collect::<Result<_, _>>()?,
            requires: words(&entry.requires),
            options_first: entry.options_first || self.options_first,
            reads_folder: entry.reads_folder,
            is_remote: entry.is_remote || self.is_remote,
            stdin: entry.stdin,
            prints: entry.prints,
        })
    }

    fn option_table(&self, text: &str) -> Result<OptionTable, String> {
        let mut table = OptionTable::new();
        for entry in text.split_whitespace() {
            let entries = match entry.strip_prefix('@') {
                Some(name) => self.sets.get(name).ok_or_else(|| format!("there is no set `{name}`"))?,
                None => entry,
            };
            for entry in entries.split_whitespace() {
                let (name, takes) = self.option(entry)?;
                if table.insert(name.to_owned(), takes).is_some() {
                    return Err(format!("`{name}` is listed twice"));
                }
            }
        }
        Ok(table)
    }

    fn option<'a>(&self, entry: &'a str) -> Result<(&'a str, Takes), String> {
        if let Some((name, kind)) = entry.strip_suffix(']').and_then(|entry| entry.split_once("[=")) {
            let takes = if kind.ends_with('!') { Takes::Joined } else { Takes::Attached };
            return Ok((name, takes(self.kind(kind.trim_end_matches('!'))?)));
        }
        let Some((name, kinds)) = entry.split_once('=') else { return Ok((entry, Takes::Nothing)) };
        Ok((name, Takes::Values(kinds.split(',').map(|kind| self.kind(kind)).collect::<Result<_, _>>()?)))
    }

    fn kind(&self, name: &str) -> Result<ValueKind, String> {
        if name.is_empty() {
            Ok(ValueKind::default())
        } else if name.contains(|c: char| c == '|' || c.is_ascii_lowercase() || c.is_ascii_digit()) {
            Ok(ValueKind::one_of(name))
        } else {
            let built_in = || name.parse().ok().map(ValueKind::of);
            self.kinds
                .get(name)
                .cloned()
                .or_else(built_in)
                .ok_or_else(|| format!("there is no kind `{name}`"))
        }
    }
}
