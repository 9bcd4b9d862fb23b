//! The history of tracked sources.
