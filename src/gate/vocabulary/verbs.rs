//! The words of tools' names, sorted by what they do and by how readily they serve as nouns.

use super::Words;

/// Read, and make a noun of whatever follows: `get_create_fields`.
pub static READ_FIRMLY: Words = Words::new("get gets describe retrieve show explain inspect introspect");

/// Read, but may be the first of two verbs: `find_replace`.
pub static READ: Words = Words::new(
    "analyse analyze browse calculate cat compare discover enumerate estimate examine exists explore fetch find
     grep locate lookup ls peek read summarise summarize tail validate whoami",
);

/// Read, or are the thing that another verb acts on: `list_delete`.
pub static READ_OR_NOUN: Words = Words::new("check count diff list preview query scan search view");

pub static DESTROY: Words = Words::new(
    "decommission del delete deprovision destroy drop erase expunge flushall flushdb kill nuke obliterate
     prune purge remove rm rmdir rmi shred teardown terminate truncate uninstall wipe",
);

/// Write, and are hardly ever nouns.
pub static WRITE: Words = Words::new(
    "abandon abort accept ack acknowledge acquire activate add adjust allocate alter amend annotate append
     apply approve assign associate attach authenticate authorize ban bind buy cancel chmod chown clear
     configure confirm connect consume cordon cp create deactivate deallocate decline decr decrement demote
     deny dequeue deregister detach disable disassociate discard disconnect dismiss downvote empty enable
     enqueue enrol enroll ensure escalate eval evaluate evict exec execute expire expose finalize flush
     forget give hide impersonate incr increment ingest initialize initiate inject insert instantiate
     interact invalidate invoke memorize migrate mkdir modify mutate mute mv notify overwrite persist
     populate prepend promote publish put reboot redeem register reindex reinstate reject remember rename
     renew reopen reorder replace replicate reschedule resize respond restart restore retire retract revert
     revoke rewrite rotate save sell send shutdown snooze spawn submit subscribe suspend toggle uncheck
     uncomplete undo unset updater upsert upvote vacuum withdraw write writer",
);

/// Write, and are nouns only after a firm read: `get_status_update`.
pub static WRITE_MOSTLY: Words = Words::new(
    "cleanup click close complete copy drag edit fill finish fix grant init install invite kick launch leave
     login logout make mark move pause pay pop press refresh reload repair reset resume retry rollback set
     setup start stop swap switch sync tap touch update upgrade upload",
);

/// Write where they lead a name, and are often nouns elsewhere: `merge_branch`, `get_merge_request`.
pub static WRITE_OR_NOUN: Words = Words::new(
    "archive backup boot bootstrap broadcast build bump call change charge checkin checkout claim clean clone
     commit compact compose deploy deposit dial dispatch downgrade drain dump duplicate emit export failover
     follow fork forward import increase decrease join lock merge mint mount navigate patch pin place play post
     provision pull purchase push react rebase recover refund reply reserve restock rollout rsvp run scale
     seed share sign split squash stash store taint transfer trash trigger trim turn void vote",
);

/// Nouns that write only where they open a name and take an object: `tag_resource`, but `tag_list`.
pub static NOUN_OR_WRITE: Words = Words::new(
    "block book bookmark capture comment draft email favorite favourite flag label like link log mock order
     rate record release schedule stage star tag transition tweet type",
);

/// Verbs that are no evidence either way. They still take the verb's place: `manage_list` does not read.
pub static VAGUE: Words = Words::new(
    "administer control convert do download extract generate handle load maintain manage new open operate
     optimize organize perform prepare process receive render resolve select shuffle sort take test transform
     use verify watch",
);

/// Two words that write together.
pub static WRITE_PHRASES: Words = Words::new(
    "as_read as_seen as_unread check_box check_checkbox check_in check_item check_off check_out check_todo
     cherry_pick git_fetch into_file into_table log_in log_out opt_in opt_out power_off power_on roll_back
     shut_down spin_down spin_up tear_down to_disk to_file to_table",
);

/// Two words that are one noun.
pub static NOUN_PHRASES: Words = Words::new(
    "access_list add_on add_ons allow_list block_list change_log change_request change_requests change_set
     change_sets check_ins check_run check_runs check_suite data_set deny_list drop_down follow_up follow_ups
     merge_request merge_requests pull_request pull_requests purchase_order purchase_orders record_set
     record_sets replica_set replica_sets result_set rule_set start_date start_time",
);

/// What one asks about a thing. Before one of these, a word that may be a noun probably is: `build_status`.
pub static FACTS: Words = Words::new(
    "detail details health history info information log logs metadata metrics notes overview progress result
     results schema size statistics stats status summary top types usage",
);

/// Stay verbs with one of these in front: `unassign`, `redeploy`.
pub static PREFIXES: Words = Words::new("auto batch bulk de force hard multi re soft un");

/// Verbs that are recognized with their object run on: `deleteuser`.
pub static RUN_ON: Words = Words::new("create delete destroy execute insert remove update upload write");
pub static ENDINGS: Words = Words::new("able d dat dby ed er ers ing ion ions r rs s up ups");

/// Key-value stores put one letter for the data type before a terse verb: `hget`, `lpush`.
pub static TYPE_LETTERS: Words = Words::new("h l m r s x z");
pub static TERSE_READS: Words = Words::new("card count exists get getall keys len members range scan vals");
pub static TERSE_WRITES: Words = Words::new("ack add del incrby move pop push rem set setnx trim");

pub static CONJUNCTIONS: Words = Words::new("also and n or plus then");
pub static PREPOSITIONS: Words = Words::new("about as at by for from in into of on per to with without");

/// Excused in the name of a query executor, and only there.
pub static RUN: Words = Words::new("exec execute run");
