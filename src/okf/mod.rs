//! A site as an Open Knowledge Format bundle.
