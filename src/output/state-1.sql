-- Version 1 of .cache/state.sqlite.

-- The last good result for each address as it was requested.
CREATE TABLE pages (
  source    TEXT PRIMARY KEY,
  settings  TEXT NOT NULL, -- a digest of the options that shaped the result
  hash      TEXT NOT NULL, -- the page's contentHash
  footprint TEXT NOT NULL, -- JSON: final address, validators and links
  details   TEXT NOT NULL, -- JSON: the page's other fields
  markdown  TEXT NOT NULL
);

-- What unfinished runs have done, so that they can resume. A run that ends deletes its rows.
CREATE TABLE steps (
  run    TEXT NOT NULL,
  source TEXT NOT NULL,
  at     INTEGER NOT NULL, -- Unix time
  result TEXT NOT NULL,    -- JSON
  PRIMARY KEY (run, source)
) WITHOUT ROWID;

-- The files that cyte wrote.
CREATE TABLE files (
  url    TEXT PRIMARY KEY,
  source TEXT NOT NULL,
  start  TEXT NOT NULL,
  path   TEXT NOT NULL,
  folded TEXT NOT NULL UNIQUE, -- the path as a disk that ignores case sees it
  hash   INTEGER NOT NULL      -- XXH3 of the bytes written
) WITHOUT ROWID;
