//! Offline search.
