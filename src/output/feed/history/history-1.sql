-- Version 1 of history.sqlite.

-- The newest revision seen of each manifest.
CREATE TABLE manifests (
  manifest_id TEXT PRIMARY KEY,
  revision    INTEGER NOT NULL,
  definition  TEXT NOT NULL -- JSON
);

-- A manifest's runs take their turns in the order of `seq`, so that number also names a snapshot.
CREATE TABLE runs (
  seq         INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id      TEXT NOT NULL UNIQUE,
  manifest_id TEXT NOT NULL,
  state       TEXT NOT NULL CHECK (state IN ('running', 'committed', 'failed')),
  run         TEXT NOT NULL -- JSON
);
CREATE INDEX runs_of_manifest ON runs (manifest_id, state, seq);
CREATE INDEX open_runs ON runs (seq) WHERE state = 'running';

-- Everything long, once. The columns marked "text" below hold a hash from here.
CREATE TABLE texts (
  hash    TEXT PRIMARY KEY, -- SHA-256 of the body
  held_by INTEGER NOT NULL, -- the last run that brought it, which may not have committed yet
  body    TEXT NOT NULL
);

-- What each address of each source last gave.
CREATE TABLE sightings (
  manifest_id TEXT NOT NULL,
  source_id   TEXT NOT NULL,
  address     TEXT NOT NULL, -- as it was requested
  url         TEXT NOT NULL, -- the canonical address after redirects
  shaping     TEXT NOT NULL, -- a digest of the extractor's version and options
  title       TEXT NOT NULL,
  hash        TEXT NOT NULL, -- text: the local extraction
  anchors     TEXT NOT NULL, -- text: JSON
  links       TEXT,          -- text: one a line; null if they were not followed
  footprint   TEXT NOT NULL, -- JSON: final address and validators
  PRIMARY KEY (manifest_id, source_id, address)
);

-- The hosts on which sitemaps have listed a source's pages.
CREATE TABLE sitemaps (
  manifest_id TEXT NOT NULL,
  source_id   TEXT NOT NULL,
  host        TEXT NOT NULL,
  PRIMARY KEY (manifest_id, source_id, host)
) WITHOUT ROWID;

-- A record as it stood from the run `since` up to, but not in, the run `until`.
CREATE TABLE versions (
  manifest_id  TEXT NOT NULL,
  url          TEXT NOT NULL,
  since        INTEGER NOT NULL,
  until        INTEGER,
  record_id    TEXT NOT NULL,
  source_id    TEXT NOT NULL,
  title        TEXT NOT NULL,
  section_path TEXT NOT NULL,
  hash         TEXT NOT NULL, -- text: the local extraction
  content      TEXT NOT NULL, -- text: what is exported
  anchors      TEXT,          -- text: JSON; null if a model wrote the content
  shaping      TEXT NOT NULL, -- the last one that gave this hash
  writer       TEXT,          -- the model, if one wrote it
  cause        TEXT NOT NULL, -- JSON: why it replaced the version before
  PRIMARY KEY (manifest_id, url, since)
);
CREATE INDEX current_versions ON versions (record_id) WHERE until IS NULL;

-- The records that a run kept without confirming them, and when they were last confirmed.
CREATE TABLE unconfirmed (
  run   INTEGER NOT NULL,
  url   TEXT NOT NULL,
  as_of TEXT NOT NULL,
  PRIMARY KEY (run, url)
) WITHOUT ROWID;

-- What search reads.
CREATE VIEW current_pages (key, version, url, title, markdown, anchors) AS
SELECT record_id, content || '-' || since, url, title,
       (SELECT body FROM texts WHERE texts.hash = versions.content),
       coalesce((SELECT body FROM texts WHERE texts.hash = versions.anchors), '[]')
FROM versions WHERE until IS NULL;
