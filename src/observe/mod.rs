//! Redaction and identifier extraction. Pure: no I/O, no clock, no async.
