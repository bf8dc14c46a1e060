//! The words of tools' names, sorted by what they do and by how readily they serve as nouns.

use super::Words;

/// Read, and make a noun of whatever follows: `get_create_fields`.
pub static READ_FIRMLY: Words = Words::new("describe explain get gets inspect introspect retrieve show");

/// Start a question, and count as [`READ_FIRMLY`] does: `has_write_access`.
pub static QUESTIONS: Words = Words::new("has is");

/// What is extracted into files or into other code, so that `extract` is no read beside it.
pub static EXTRACTED: Words = Words::new(
    "7z archive archives attachment attachments audio class clip component constant file files frames function gz
     images interface method module pages rar tar tarball to variable zip",
);

/// Read, but may be the first of two verbs: `find_replace`.
pub static READ: Words = Words::new(
    "aggregate analyse analyze autocomplete blame browse calculate cat compare decode decompile detect
     diagnose disassemble discover display enumerate estimate examine exists explore extract fetch find geocode
     grep identify investigate locate lookup ls peek ping read recall recommend rerank scrape suggest
     summarise summarize tail translate troubleshoot validate whoami whois",
);

/// Read, or are the thing that another verb acts on: `list_delete`.
pub static READ_OR_NOUN: Words = Words::new("check count diff list preview query scan search view");

/// Among those, the things that are run or exported, and so are no verb in `run_query` or `trigger_scan`.
pub static JOBS: Words = Words::new("check query scan");

pub static DESTROY: Words = Words::new(
    "decommission del delete deprovision destroy drop erase expunge flushall flushdb kill nuke obliterate
     prune purge remove rm rmdir rmi shred teardown terminate truncate uninstall wipe",
);

/// Write, and are hardly ever nouns.
pub static WRITE: Words = Words::new(
    "abandon abort accept ack acknowledge acquire activate add adjust allocate alter amend annotate
     announce append apply approve assign associate attach authenticate authorize ban bind buy cancel
     chmod chown clear configure confirm connect consume cordon cp create customize deactivate deallocate
     declare decline decr decrement demote deny dequeue deregister detach disable disassociate discard
     disconnect dismiss downvote empty enable encrypt endorse enforce enqueue enrol enroll ensure escalate
     eval evaluate evict exec execute expire expose failback finalize flush forget freeze give halt
     hibernate hide ignore impersonate incr increment induce ingest initialize initiate inject insert
     instantiate interact invalidate invoke isolate materialize memorize migrate mkcalendar mkcol mkdir
     modify mutate mute mv notify overwrite persist populate poweroff prepend prioritize promote proppatch
     protect provide publish put reboot redact redeem register reindex reinstate reject relocate remember
     rename renew reopen reorder replace replay replicate reschedule resize respond restart restore
     resubmit retire retract revert revoke rewrite rotate save scaffold sell send shutdown snooze spawn
     submit subscribe suppress suspend toggle transcode unarchive uncheck uncomplete undo unload unresolve
     unset updater upsert upvote vacuum withdraw write writer xack xautoclaim xclaim",
);

/// Write, and are nouns only after a firm read: `get_status_update`.
pub static WRITE_MOSTLY: Words = Words::new(
    "cleanup click close complete copy drag edit fill finish fix grant init install invite kick launch
     leave login logout make mark move pause pay pop press refresh reload repair reset resume retry
     rollback set setup start stop swap switch sync tap touch update upgrade upload",
);

/// Among [`WRITE_MOSTLY`], those that often describe a noun: `list_sync_jobs`.
pub static ATTRIBUTIVE: Words = Words::new(
    "cleanup click fill fix grant install invite launch leave login logout pay press refresh repair retry
     rollback setup swap sync touch upgrade upload",
);

/// Write where they lead a name, and are often nouns elsewhere: `merge_branch`, `get_merge_request`.
pub static WRITE_OR_NOUN: Words = Words::new(
    "archive backup boot bootstrap broadcast build bump call change charge checkin checkout claim clean
     clone commit compact compose decrease deploy deposit dial dispatch downgrade drain dump duplicate emit
     export failover follow fork forward import increase join lock merge mint mount navigate new patch pin
     place play post provision pull purchase push react rebase recover refund reply reserve restock rollout
     rsvp run scale seed share sign split squash stash store taint transfer trash trigger trim turn void
     vote",
);

/// Nouns that write only where they open a name and take an object: `tag_resource`, but `tag_list`.
pub static NOUN_OR_WRITE: Words = Words::new(
    "block book bookmark capture comment draft email end favorite favourite flag index label like link log
     mock order rate record release request schedule stage star tag transition tweet type",
);

/// Verbs that are no evidence either way. They still take the verb's place: `manage_list` does not read.
pub static VAGUE: Words = Words::new(
    "administer control convert define do download format generate handle load maintain manage open
     operate optimize organize perform prepare process receive render resolve select shuffle skip sort take
     test transform use verify watch",
);

/// Two words that write together.
pub static WRITE_PHRASES: Words = Words::new(
    "as_read as_seen as_unread check_off check_out cherry_pick get_set git_fetch into_file into_table
     log_out opt_in opt_out power_off power_on roll_back shut_down spin_down spin_up tear_down to_disk
     to_file",
);

/// Two words that write together where they lead a name, though the first alone does not.
pub static LEADING_PHRASES: Words = Words::new(
    "check_box check_checkbox check_in check_item check_task check_todo display_message fetch_origin
     fetch_remote fetch_upstream identify_user open_issue open_pr open_ticket ping_user read_aloud
     recall_email recall_message resolve_alert resolve_comment resolve_discussion resolve_incident
     resolve_issue resolve_thread resolve_ticket show_dialog show_notification",
);

/// Two words that are one noun.
pub static NOUN_PHRASES: Words = Words::new(
    "access_list add_on add_ons allow_list app_store block_list change_log change_request change_requests
     change_set change_sets check_ins check_run check_runs check_suite data_set data_store deny_list
     drop_down end_user end_users feature_flag feature_store follow_up follow_ups log_insights logs_insights
     merge_request
     merge_requests pull_request pull_requests purchase_order purchase_orders record_set record_sets
     replica_set replica_sets result_set rule_set stack_set start_date start_time vector_store",
);

/// What one asks about a thing. Before one of these, a word that may be a noun probably is: `build_status`.
pub static FACTS: Words = Words::new(
    "detail details health history info information log logs metadata metrics notes overview progress
     reader result results schema size statistics stats status summary top types usage",
);

/// Stay verbs with one of these in front: `unassign`, `redeploy`.
pub static PREFIXES: Words = Words::new("auto batch bulk de force hard multi re soft un");

/// Only look like a verb with a prefix.
pub static UNPREFIXED: Words = Words::new("design");

/// Verbs that are recognized with their object run on: `deleteuser`.
pub static RUN_ON: Words = Words::new("create delete destroy execute insert remove update upload write");
pub static ENDINGS: Words = Words::new("able d dat dby ed er ers ing ion ions r rs s up ups");

/// Key-value stores put one letter for the data type before a terse verb: `hget`, `lpush`.
pub static TYPE_LETTERS: Words = Words::new("bl br bz h l m r s x z");
pub static TERSE_READS: Words =
    Words::new("card count exists get getall keys len members range revrange scan vals");
pub static TERSE_WRITES: Words =
    Words::new("add del incrby move mpop pop poplpush popmax popmin push rem set setex setnx trim");

pub static CONJUNCTIONS: Words = Words::new("also and or plus then");
pub static PREPOSITIONS: Words = Words::new("about as at by for from in into of on per to with without");

/// Excused in the name of a query executor, and only there.
pub static RUN: Words = Words::new("exec execute run");
/// Say that the tool runs what it is given, and not what that does.
pub static RUN_ANYTHING: Words = Words::new("call dispatch eval evaluate exec execute invoke run");
/// Before one of [`SHELLS`], these too say that the tool runs a command line.
pub static FEED: Words = Words::new("interact launch send spawn start use write");
pub static SHELLS: Words =
    Words::new("bash cli cmd command commands powershell pwsh sh shell ssh terminal tmux zsh");
/// What a tool that dispatches to others says that it runs.
pub static CALLABLES: Words =
    Words::new("action actor endpoint function mcp method operation proc procedure routine rpc tool tools");

/// Words that only say that a tool runs command lines.
pub static ABOUT_RUNNING: Words =
    Words::new("a any background generic local mcp process raw remote system the tool");
/// Read in a name, but as the whole value of a selector may as well write: `git fetch`, to check a box.
pub static AMBIGUOUS_OPERATIONS: Words = Words::new(
    "analyse analyze check display extract fetch identify log notes ping progress recall scan top translate
     validate",
);
