//! Opening SQLite databases, each with a version.

use std::{path::Path, time::Duration};

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior, backup::Backup};
use url::Url;

use crate::base::{Code, Error, Result};

/// Opens a database and brings it up to date. Its version is the number of `migrations` applied,
/// so a released migration is never edited: a change is a new one at the end.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let open = || {
        let mut connection = Connection::open(path)?;
        migrate(&mut connection, migrations).map(|()| connection)
    };
    open().map_err(|error| located(path, error))
}

/// As `open`, but a database that may not be written is opened too. Nothing is then changed.
pub fn open_to_read(path: &Path, migrations: &[&str]) -> Result<Connection> {
    open(path, migrations)
        .or_else(|_| open_read_only(path, migrations).map_err(|error| located(path, error)))
}

fn open_read_only(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let path = path.canonicalize().map_err(|cause| Error::io("read", path, &cause))?;
    let uri = Url::from_file_path(&path).expect("the path is absolute");
    // SQLite reads a database in WAL mode only if it can make the log, or is told that none is needed.
    let has_log = Path::new(&format!("{}-wal", path.display())).exists();
    let uri = format!("{uri}?immutable={}", !has_log);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(uri, flags)?;
    if pending(&connection, migrations)?.is_empty() {
        return Ok(connection);
    }
    // A database with no name is a temporary file.
    let mut copy = Connection::open("")?;
    Backup::new(&connection, &mut copy)?.step(-1)?;
    migrate(&mut copy, migrations).map(|()| copy)
}

pub fn is_read_only(connection: &Connection) -> Result<bool> {
    Ok(connection.is_readonly(MAIN_DB)?)
}

fn located(path: &Path, error: Error) -> Error {
    Error { message: format!("{}: {error}", path.display()), ..error }
}

fn pending<'a>(connection: &Connection, migrations: &'a [&str]) -> Result<&'a [&'a str]> {
    const STATE: &str =
        "SELECT user_version, EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_user_version";
    let (version, has_tables): (u32, bool) =
        connection.query_row(STATE, (), |row| row.try_into())?;
    let problem = match migrations.get(version as usize..) {
        Some(pending) if version > 0 || !has_tables => return Ok(pending),
        Some(_) => "This database is not cyte's. Move it away, or choose another folder.",
        None => "A newer cyte wrote this store. Upgrade cyte to open it.",
    };
    Err(Error::new(Code::Io, problem))
}

/// All pending migrations are one transaction, so a process that is killed leaves the old version.
fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<()> {
    connection.busy_timeout(Duration::from_secs(30))?;
    let is_current = pending(connection, migrations)?.is_empty();
    // A killed process loses no commit this way, and a power cut only the last few.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
    // A checkpoint waits for the disk, and every writer waits for it.
    connection.pragma_update(None, "wal_autocheckpoint", 8000)?;
    if !is_current {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let pending = pending(&transaction, migrations)?;
        pending.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
        transaction.commit()?;
    }
    Ok(())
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
