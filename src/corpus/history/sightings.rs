//! What each address of each source last gave. Several may lead to one record.

use rusqlite::Row;

use super::History;
use crate::base::Result;

/// `hash`, `anchors` and `links` name texts.
#[derive(Debug, Clone, PartialEq)]
pub struct Sighting {
    pub source_id: String,
    /// The address as it was requested.
    pub address: String,
    /// The canonical address after redirects, which is its record's.
    pub url: String,
    /// A digest of the extractor's version and options.
    pub shaping: String,
    pub title: String,
    pub hash: String,
    pub anchors: String,
    /// `None` if they were not followed.
    pub links: Option<String>,
    pub footprint: String,
}

impl History {
    pub fn sightings(&self, manifest_id: &str) -> Result<Vec<Sighting>> {
        const ALL: &str =
            "SELECT source_id, address, url, shaping, title, hash, anchors, links, footprint
             FROM sightings WHERE manifest_id = ? ORDER BY source_id, address";
        let read = |row: &Row| {
            let (source_id, address, url, shaping, title, hash, anchors, links, footprint) =
                row.try_into()?;
            Ok(Sighting {
                source_id,
                address,
                url,
                shaping,
                title,
                hash,
                anchors,
                links,
                footprint,
            })
        };
        Ok(self.database.prepare(ALL)?.query_map([manifest_id], read)?.collect::<Result<_, _>>()?)
    }

    pub fn had_sitemap(&self, manifest_id: &str, source_id: &str, host: &str) -> Result<bool> {
        const FIND: &str =
            "SELECT 1 FROM sitemaps WHERE (manifest_id, source_id, host) = (?, ?, ?)";
        Ok(self.database.prepare_cached(FIND)?.exists([manifest_id, source_id, host])?)
    }

    pub(super) fn note_sitemap(&self, key: [&str; 3], is_there: bool) -> Result<()> {
        const KEEP: &str = "REPLACE INTO sitemaps VALUES (?, ?, ?)";
        const FORGET: &str =
            "DELETE FROM sitemaps WHERE (manifest_id, source_id, host) = (?, ?, ?)";
        self.database.execute(if is_there { KEEP } else { FORGET }, key)?;
        Ok(())
    }

    pub(super) fn keep_sighting(&self, manifest_id: &str, sighting: &Sighting) -> Result<()> {
        const KEEP: &str = "REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let Sighting { source_id, address, url, shaping, title, hash, anchors, links, footprint } =
            sighting;
        let row =
            (manifest_id, source_id, address, url, shaping, title, hash, anchors, links, footprint);
        self.database.prepare_cached(KEEP)?.execute(row)?;
        Ok(())
    }

    pub(super) fn forget_sighting(&self, manifest_id: &str, sighting: &Sighting) -> Result<()> {
        const FORGET: &str =
            "DELETE FROM sightings WHERE manifest_id = ? AND source_id = ? AND address = ?";
        let key = (manifest_id, &sighting.source_id, &sighting.address);
        self.database.prepare_cached(FORGET)?.execute(key)?;
        Ok(())
    }
}
