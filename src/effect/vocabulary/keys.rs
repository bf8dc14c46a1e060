//! The names of arguments, as `fold_case` spells them.

use super::Words;

/// Choose what a tool does.
pub static SELECTORS: Words = Words::new(
    "action actionname actions actiontype apiaction apimethod apioperation cmd command commands
     commandtype httpaction httpmethod httpverb method mode op operation operations operationtype ops
     optype reqmethod requestmethod requesttype requestverb restmethod subaction subcommand verb
     xhttpmethod xhttpmethodoverride xmethodoverride",
);

/// Among those, the ones that as often choose a format or a comparison.
pub static LOOSE_SELECTORS: Words = Words::new("mode op ops");

/// Choose what a tool does where they offer both reads and writes, or stand inside a selector.
pub static POSSIBLE_SELECTORS: Words =
    Words::new("do endpoint function intent kind name request task tool toolname type");

/// Hold conditions on data, so `action` inside them is a field's name.
pub static FILTERS: Words = Words::new("$match filter filters match matchphrase term terms where");

/// Hold a statement where the tool's definition mentions one.
pub static QUERIES: Words =
    Words::new("q qry queries query querystr querystring querytext rawquery searchquery");
/// A key with such an ending may hold one too: `pre_query`.
pub static QUERY_ENDINGS: Words = Words::new("cql queries query statement statements stmt");
pub static STATEMENTS: Words = Words::new("statement statements stmt stmts");
/// Hold the statement of an executor that has no better-named argument, or stand inside a statement.
pub static TEXTS: Words = Words::new("body code command document expr expression input script text");
/// May follow a language in a key: `sql_text`.
pub static STATEMENT_ENDINGS: Words = Words::new(
    "batch body code command commands content document expr expression input list queries query s script
     statement statements stmt str string text",
);
/// Hold a part of a SQL statement where their description says so.
pub static CONDITIONS: Words = Words::new("condition conditions filter having predicate where whereclause");
/// May be pasted into a statement as a clause, whatever their description says.
pub static CLAUSES: Words =
    Words::new("columns condition conditions groupby having orderby predicate select where whereclause");
/// A key with such an ending may be pasted as a clause too.
pub static CLAUSE_ENDINGS: Words = Words::new("clause condition predicate");
pub static TABLES: Words = Words::new("table tablename tablenames tables");
/// May be pasted into a statement as a name, as [`TABLES`] may.
pub static SQL_NAMES: Words =
    Words::new("catalog column columnname database databasename dbname schemaname viewname");
/// Show that a tool works on a database.
pub static DATABASES: Words = Words::new("database databasename dbname sql table tablename");

/// Hold a program where the definition says that it is run.
pub static PROGRAMS: Words = Words::new("code function program python shell snippet");
/// A key with such an ending holds a program, or its name.
pub static SCRIPT_ENDINGS: Words =
    Words::new("javascript jscode script scriptfile scriptpath scripts sqlfile");
pub static NOT_SCRIPTS: Words = Words::new("manuscript subscript superscript transcript transcripts");

/// A key with such a word holds a command, which may be the name of an operation.
pub static COMMANDS: Words = Words::new("cmd cmds command commands entrypoint exec");
/// A key with such an ending holds a command line.
pub static COMMAND_LINE_ENDINGS: Words = Words::new(
    "argv bash bashcommand bashscript cli cliargs clicmd clicommand cmdline commandline commandlines powershell
     shellcmd shellcommand shellscript",
);
/// A key with such an ending may hold a program's options.
pub static OPTION_ENDINGS: Words = Words::new("args arguments extraoptions flags");
/// Beside a command, these are part of it.
pub static COMMAND_PARTS: Words = Words::new("env envvars executable interpreter program shell stdin");
/// Hold the folder that a command runs in.
pub static WORKING_FOLDERS: Words =
    Words::new("cwd dir directory repopath workdir workingdir workingdirectory");
/// A key with such a prefix shows that a command runs inside something else: `docker_exec`.
pub static MACHINES: Words = Words::new("container host instance pod");
/// Say as whom, or where, a command runs.
pub static SESSION_NAMES: Words = Words::new("context name namespace profile server target user username");
/// A tool with such a word in its name makes the request that it is given.
pub static HTTP_CLIENTS: Words = Words::new("api call curl endpoint fetch http request rest");
/// On a tool that runs commands, these and [`TEXTS`] are part of the command line.
pub static TERMINAL_INPUTS: Words = Words::new("environment input keys line lines options process text");

/// Name another tool.
pub static TOOLS: Words = Words::new("endpointname recipientname tool toolid toolname toolslug");
/// Name another tool on a tool that dispatches.
pub static CALLEES: Words = Words::new(
    "action actionname actor endpoint function functionname id method methodname name operation
     operationid operationname recipientname slug",
);
/// Name something that an executor would run beside its statement.
pub static ROUTINES: Words = Words::new(
    "call function functionname macro migration proc procedure procedurename procname routine savedquery
     savedqueryid savedqueryname sha256hash sproc storedprocedure",
);
/// A key with such an ending may hold the arguments of an inner call.
pub static INNER_ARGUMENTS: Words =
    Words::new("args arguments input inputs kwargs parameters params payload");
/// A key with such an ending holds the values that a server binds to a statement.
pub static BOUND_VALUES: Words = Words::new("bindings binds parameters params values variables");
/// A key with such an ending holds what a tool that writes is to write.
pub static CONTENTS: Words = Words::new("content contents string text");
/// Beside these, a selector is part of a request, and no field of a filter.
pub static REQUEST_PARTS: Words = Words::new("collection filter pipeline");
/// A key with such an ending holds text for a person.
pub static INERT: Words = Words::new(
    "comment context description explanation intent note objective prompt purpose question reason summary
     thought title",
);
/// A key with such an ending holds a URL.
pub static URL_ENDINGS: Words = Words::new("href link uri uris url urls website");
/// A key with such an ending holds something to look for, which may look like a path.
pub static PATTERN_ENDINGS: Words = Words::new(
    "exclude excludepatterns jsonpath pattern patterns pointer query regex search selector text xpath",
);
/// Show that a tool makes HTTP requests, whose `query` is not a filter.
pub static ADDRESSES: Words = Words::new("endpoint httpmethod path route uri url urlpath");

/// One of these, then one of [`PLACES`], is somewhere to write: `outputDir`, `save_as`.
pub static OUTPUTS: Words =
    Words::new("dest destination download dst dump export out output save saveto write");
pub static PLACES: Words = Words::new(
    "as bucket collection dir directory directorypath dirpath file filename filepath folder folderpath
     location path paths table to tofile topath uri",
);
/// A key with such an ending holds a path, which its description may show to be written.
pub static PATH_ENDINGS: Words =
    Words::new("dest destination dir directory file filename folder location out output path paths target");
/// Among those, the ones that are paths only if their value looks like one.
pub static LOOSE_PATH_ENDINGS: Words = Words::new("dest destination location out output target");
/// A path whose key has such a prefix is read.
pub static INPUTS: Words = Words::new("from in input project remote repo source src workspace");
/// Hold a path, as the keys with one of [`PATH_ENDINGS`] do.
pub static PATHS: Words =
    Words::new("cwd directories dirname dirs filenames files folders pathname root source src");
pub static NOT_PATHS: Words =
    Words::new("destinationlocation jmespath jsonpath layout profile timeout xpath");
/// Hold either a path to write to or something else, such as a format.
pub static BARE_OUTPUTS: Words =
    Words::new("dest destination dst export out output outputcsv outputjson outputprefix save saveto store");
/// A tool with such a word in its name makes something, so a path that it does not explain is for that.
pub static PRODUCTS: Words = Words::new("capture download dump export generate render screenshot snapshot");

/// A switch with such a prefix asks for a write: `mark_as_read`, `createIfMissing`.
pub static SWITCH_VERBS: Words = Words::new(
    "ack acknowledge apply autofix clear commit consume create delete deploy destroy expose fix install
     mark overwrite persist prune publish purge repair reset restart save send update upload upsert write",
);
/// Ask for a write as a whole key. With an object they shape the result: `remove_duplicates`.
pub static BARE_SWITCHES: Words =
    Words::new("approve autoapprove erase execute inplace kill move remove setread setseen terminate wipe");
/// Ask for a write with any value but "off": `fix: "all"`, `delete: ["a"]`.
pub static FIRM_SWITCHES: Words = Words::new("autofix delete destroy fix kill purge");
/// The extensions of files that hold statements or code.
pub static SCRIPT_FILES: Words = Words::new("cql cypher ddl dml gql graphql hql js pgsql psql py sh sql txt");
/// May stand before a switch's verb.
pub static SWITCH_LEADS: Words = Words::new("allow also and auto do enable force should then");
/// After a switch's verb, these show that it narrows what is read: `apply_filter`, `update_only`.
pub static NARROWINGS: Words = Words::new("filter filters only");
/// What a server keeps about reads. Updating it is a trace of reading, as a line in an access log is.
pub static TRACES: Words = Words::new("cache history recents");
/// Switches that keep a tool from writing while they are on.
pub static SAFETIES: Words = Words::new("checkonly dryrun peek previewonly readonly validateonly");
