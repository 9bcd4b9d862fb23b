//! Opening SQLite databases, each with a version.

use std::{path::Path, time::Duration};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::base::{Code, Error, Result};

/// Opens a database and brings it up to date. Its version is the number of `migrations` applied,
/// so a released migration is never edited: a change is a new one at the end.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let located = |error: Error| Error { message: format!("{}: {error}", path.display()), ..error };
    migrate(path, migrations).map_err(located)
}

fn migrate(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    // A killed process loses no commit this way, and a power cut only the last few.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
    // A checkpoint waits for the disk, and every writer waits for it.
    connection.pragma_update(None, "wal_autocheckpoint", 8000)?;
    let version = |connection: &Connection| {
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
    };
    if version(&connection)? as usize != migrations.len() {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let Some(pending) = migrations.get(version(&transaction)? as usize..) else {
            return Err(Error::new(
                Code::Io,
                "A newer cyte wrote this store. Upgrade cyte to open it.",
            ));
        };
        pending.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
        transaction.commit()?;
    }
    Ok(connection)
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let advice = match cause.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                "Restore it from a backup, or move it away to start again."
            }
            _ => "Check the disk's space and permissions, then run the same command again.",
        };
        Self::new(Code::Io, format!("Cannot use the store: {cause}. {advice}"))
    }
}

/// Reads a column of JSON that cyte wrote.
pub fn from_json<T: serde::de::DeserializeOwned>(
    row: &rusqlite::Row,
    column: usize,
) -> rusqlite::Result<T> {
    serde_json::from_slice(row.get_ref(column)?.as_bytes()?).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, cause.into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrates_an_older_store_and_refuses_a_newer_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store.sqlite");
        let steps =
            ["CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b DEFAULT 2"];
        open(&path, &steps[..1]).unwrap();

        let sum =
            open(&path, &steps).unwrap().query_row("SELECT a + b FROM t", [], |row| row.get(0));

        assert_eq!(sum, Ok(3));
        assert!(open(&path, &steps[..1]).unwrap_err().message.contains("newer cyte"));
    }
}
