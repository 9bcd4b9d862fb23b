//! Change tracking.
