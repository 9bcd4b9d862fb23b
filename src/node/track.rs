//! Bindings for `track`.

use super::catalog::Catalog;

pub fn describe(_catalog: &mut Catalog) {}
