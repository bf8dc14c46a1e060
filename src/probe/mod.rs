//! Probe mode.
