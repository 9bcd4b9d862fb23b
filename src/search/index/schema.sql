-- The search index. Every BLOB is in postcard's encoding.

CREATE TABLE state (
  stamp      TEXT,            -- of the collection; null while an update is under way
  generation TEXT NOT NULL,
  next_chunk INTEGER NOT NULL -- an id is not used twice, since postings outlast their chunks
);
INSERT INTO state VALUES (NULL, '', 0);

-- One row: a Catalog.
CREATE TABLE catalog (bytes BLOB NOT NULL);

CREATE TABLE pages (
  key         TEXT PRIMARY KEY,
  version     TEXT NOT NULL,
  first_chunk INTEGER NOT NULL,
  chunks      INTEGER NOT NULL,
  profile     BLOB NOT NULL, -- a PageProfile
  links       BLOB NOT NULL  -- its OutLinks
);

CREATE TABLE chunks (
  id           INTEGER PRIMARY KEY,
  title        TEXT NOT NULL,
  heading_path TEXT NOT NULL, -- JSON
  fragments    TEXT NOT NULL, -- JSON
  text         TEXT NOT NULL
);

-- A term has a row for each commit that added chunks with it.
CREATE TABLE postings (term TEXT, segment INTEGER, list BLOB NOT NULL, PRIMARY KEY (term, segment)) WITHOUT ROWID;

-- The chunks that are linked to by a term. Like the catalog, it is made anew at each update.
CREATE TABLE link_postings (term TEXT PRIMARY KEY, list BLOB NOT NULL) WITHOUT ROWID;
