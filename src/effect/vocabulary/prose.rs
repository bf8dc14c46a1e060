//! The words and phrases of descriptions.

use super::Words;

/// Verbs that, said of a tool, mean that it writes.
pub static WRITES: Words = Words::new(
    "acknowledge acquire activate add allocate append approve archive assign attach ban book bookmark
     cancel charge clear click close commit consume create deactivate decrement delete deploy dequeue
     destroy detach disable dismiss drop edit enable erase flush increment initiate insert install invite
     kill launch mark merge migrate modify move mute overwrite pause persist pop post provision prune
     publish purge push rebuild regenerate register reindex remove rename renew reorder replace reserve
     reset restart restore revoke rotate save schedule send set share start stop store submit subscribe
     terminate toggle transfer trigger truncate unsubscribe update upload upsert write",
);
/// One of these verbs with one of these objects is harmless: "Send a query", "Create a summary".
pub static HARMLESS_VERBS: Words = Words::new("create send submit");
pub static HARMLESS_OBJECTS: Words = Words::new("get_request overview query question search_request summary");
/// May come before the verb of a sentence about the tool itself.
pub static LEADS: Words = Words::new(
    "a action also always and atomically automatically call calling caution command effect effects endpoint
     function immediately important irreversibly it note operation permanently side then this tool warning
     will",
);
/// May also come before the verb of the first sentence: "Use this to ...".
pub static OPENING_LEADS: Words = Words::new("allows can lets that to use used you");
/// After a word that may be a noun, these show it to be a verb: "and updates the".
pub static OBJECTS: Words =
    Words::new("a all an any as each every it its new one that the their them these this those to");
/// A sentence with one of these does not say what always happens.
pub static HEDGES: Words = Words::new(
    "cannot could doesn don if instead may might never no not nothing optional optionally unless when
     whether without",
);
/// A sentence that offers a choice, or points elsewhere, does not say what always happens either.
pub static OFFERS: Words = Words::new("can option specify use");
pub static DENIALS: Words = Words::new("isn neither none not");
/// Show that a sentence tells the caller what to send: "Set the limit to 10".
pub static ADVICE: Words = Words::new(
    "argument arguments false filter filters flag limit offset option param parameter parameters query true",
);
/// In the description of `dry_run`, show that something is changed without it.
pub static CHANGES: Words =
    Words::new("applied applies changed deleted deletes modified removed removes updated writes written");
/// Say that the tool writes, wherever they stand in a sentence without a hedge.
pub static SIDE_EFFECTS: Words = Words::new(
    "are_deleted_after are_marked_as_read are_saved_to be_deleted_after be_marked_as_read be_saved_to
     be_written_to check_a_checkbox check_the_checkbox checks_a_checkbox checks_the_checkbox
     has_side_effects is_deleted_after is_marked_as_read is_saved_to is_written_to marking_it marking_them
     removing_it removing_them to_a_local_directory to_a_local_file to_a_local_folder to_disk to_local_disk
     to_the_local_filesystem to_your_local_project update_table_statistics updates_table_statistics",
);
/// Say that the tool may write on its own, which no caller can prevent.
pub static CREATES_ON_DEMAND: Words = Words::new(
    "be_created_if create_it_if create_one_if created_if_it created_if_missing creates_it_if creates_one_if
     creating_it creating_one or_create_a or_create_it or_create_one or_creates_a or_creates_it
     or_creates_one",
);
/// After "creates" and "if", these say the same: "Creates a note if none exists".
pub static ABSENCE: Words = Words::new("absent exist exists missing necessary needed");
/// After a word that may be a write verb, these show it to be none: "Set of", "Start here".
pub static NOT_OBJECTS: Words = Words::new("by here of with");

/// Verbs with which the description of a reading tool opens, beside those of names.
pub static READS: Words = Words::new("compute determine display look measure return");

/// Show that a query is words to look for.
pub static PHRASES: Words = Words::new(
    "docs documentation free_text keyword keywords knowledge look_for natural_language phrase plain_english
     question search searches semantic similarity substring term terms words",
);
/// Follow a language where an argument is a statement in it: "SQL query".
pub static STATEMENTS: Words = Words::new(
    "code command commands document expression mutation operation queries query script statement statements
     string text",
);
/// Make an argument something about a statement: "the id of a query".
pub static ATTRIBUTES: Words = Words::new(
    "arguments dialect file hash id identifier ids label language name parameter parameters params path
     timeout title type variables",
);
pub static SEARCHED_FOR: Words = Words::new("look_for search_for");
/// Make "the command" any command that the caller gives.
pub static GIVEN: Words = Words::new("given provided requested specified supplied");
pub static SHELLS: Words =
    Words::new("bash cli kubectl posix powershell redis sh shell ssh terminal tmux zsh");
pub static TOOL_TO_CALL: Words = Words::new(
    "endpoint_to_invoke function_to_call function_to_invoke procedure_to_call procedure_to_execute
     procedure_to_run tool_to_call tool_to_execute tool_to_invoke tool_to_run",
);
pub static CODE: Words = Words::new("javascript js lua python shell typescript");
pub static CLAUSES: Words =
    Words::new("sql_condition sql_expression sql_filter sql_predicate sql_where where_clause");
pub static RUNS: Words = Words::new(
    "be_evaluated be_executed be_run evaluate evaluates execute executes is_executed run runs shell_command",
);
/// Show that a path leads to statements, which cannot be checked.
pub static STATEMENT_FILES: Words =
    Words::new("containing_sql containing_the_sql query_file script_file sql_file sql_script");
/// Show that a path is written.
pub static SAVES: Words = Words::new(
    "are_written be_created be_downloaded be_exported be_extracted be_generated be_placed be_saved
     be_stored be_written destination_directory destination_file destination_folder destination_path
     download_directory download_folder for_saving for_the_download for_the_export for_the_output
     for_the_screenshot for_writing is_saved is_written local_path_to_download output_directory
     output_file output_folder output_path save saves to_download_into to_download_to to_dump to_export_to
     to_extract_to to_output to_store where_to_download where_to_put where_to_save where_to_write write
     writes",
);
/// In a tool's description, show that it can save to a path that it is given.
pub static OFFERS_TO_SAVE: Words =
    Words::new("save_it_to save_them_to save_to saved_to saves_it_to saves_to to_disk");
/// Show that a switch has the result stored.
pub static STORES: Words = Words::new("saved_to to_a_file to_disk written_to");
/// May come before the verb in a switch's description: "If true, also ...".
pub static SWITCH_LEADS: Words =
    Words::new("also automatically enabled if it not optional or set should to true when whether will");
