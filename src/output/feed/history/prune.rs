//! Forgetting old runs, and whatever only they needed.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Serialize;

use super::History;
use crate::{base::Result, corpus::sweep};

/// What pruning removed.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Pruned {
    /// The runs that can no longer be exported.
    pub runs: usize,
    /// The past versions of records.
    pub versions: usize,
}

impl History {
    /// Keeps a manifest's last `keep` committed runs and all after them, each with its changes.
    pub fn prune(&self, manifest_id: Option<&str>, keep: NonZeroU32) -> Result<Pruned> {
        const OLDEST_KEPT: &str = "
            WHERE (?1 IS NULL OR manifest_id = ?1) AND seq IN (
              SELECT (SELECT seq FROM runs WHERE manifest_id = manifests.manifest_id
                      AND state = 'committed' ORDER BY seq DESC LIMIT 1 OFFSET ?2 - 1)
              FROM manifests)";
        self.write(|| {
            let mut pruned = Pruned::default();
            for oldest in self.select(OLDEST_KEPT, (manifest_id, keep.get()))? {
                let delete = |what: &str| {
                    let values = (&oldest.run.manifest_id, oldest.seq);
                    self.database.execute(&format!("DELETE FROM {what}"), values)
                };
                delete("unconfirmed WHERE run IN (SELECT seq FROM runs WHERE manifest_id = ? AND seq < ?)")?;
                pruned.runs += delete("runs WHERE manifest_id = ? AND seq < ?")?;
                pruned.versions += delete("versions WHERE manifest_id = ? AND until < ?")?;
            }
            sweep(&self.database)?;
            Ok(pruned)
        })
        .and_then(|pruned| self.shrink().map(|()| pruned))
    }

    /// Gives the freed space back, unless that would hold up a run, which reuses it anyway.
    fn shrink(&self) -> Result<()> {
        let pages = |name| self.database.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
        let is_worth_it = pages("freelist_count")? * 4 > pages("page_count")?;
        if is_worth_it && self.select("WHERE state = 'running' LIMIT 1", ())?.is_empty() {
            self.database.execute_batch("VACUUM")?;
        }
        Ok(())
    }
}
