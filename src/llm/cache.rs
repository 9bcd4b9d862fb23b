//! The cache of model replies, keyed by a digest of the model, the prompt and the content.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

use crate::base::{Result, blocking, database};

const MIGRATIONS: &[&str] = &["
    CREATE TABLE replies (
      question BLOB PRIMARY KEY, -- SHA-256 of the request
      reply    TEXT NOT NULL,    -- the latest, good or not
      times    INTEGER NOT NULL  -- how often the question has been answered
    )"];

pub type RequestDigest = [u8; 32];

pub struct ReplyCache(Arc<Mutex<Connection>>);

impl ReplyCache {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(Arc::new(database::open(path, MIGRATIONS)?.into())))
    }

    pub fn key(request: &serde_json::Value) -> RequestDigest {
        Sha256::digest(request.to_string()).into()
    }

    /// The latest reply, and how many there have been.
    pub async fn get(&self, key: RequestDigest) -> Result<Option<(String, u32)>> {
        let connection = self.0.clone();
        blocking(move || {
            let connection = connection.lock().unwrap();
            let mut find =
                connection.prepare_cached("SELECT reply, times FROM replies WHERE question = ?")?;
            Ok(find.query_row([key], |row| Ok((row.get(0)?, row.get(1)?))).optional()?)
        })
        .await
    }

    pub async fn put(&self, key: RequestDigest, reply: String) -> Result<()> {
        const PUT: &str = "INSERT INTO replies VALUES (?1, ?2, 1)
            ON CONFLICT (question) DO UPDATE SET reply = ?2, times = times + 1";
        let connection = self.0.clone();
        blocking(move || {
            connection.lock().unwrap().prepare_cached(PUT)?.execute((key, reply))?;
            Ok(())
        })
        .await
    }
}
