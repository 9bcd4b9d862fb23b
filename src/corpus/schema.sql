-- The page store. state.sqlite and history.sqlite both have it, beside a table
-- texts (hash, body), which the columns marked "text" refer to.

-- The accepted pages.
CREATE TABLE pages (
  collection TEXT NOT NULL, -- a manifest's id; empty in a folder
  url        TEXT NOT NULL, -- after redirects
  via        TEXT,          -- the address that redirected to it
  source     TEXT NOT NULL, -- the start or the manifest's source that it belongs to
  depth      INTEGER NOT NULL,
  settings   TEXT NOT NULL, -- JSON
  capture    TEXT NOT NULL, -- JSON: hashes and validators
  details    TEXT NOT NULL, -- JSON: title and the like
  markdown   TEXT NOT NULL, -- text
  anchors    TEXT NOT NULL, -- text: JSON
  links      TEXT,          -- text: one a line
  UNIQUE (collection, url)
);

-- What unfinished runs have observed. A run that ends deletes its rows.
CREATE TABLE staged (
  run         TEXT NOT NULL,
  key         TEXT NOT NULL,    -- a source's number and an address, or another name
  at          INTEGER NOT NULL, -- Unix time
  observation TEXT,             -- JSON
  details     TEXT,             -- these four as in pages, for a page that was downloaded
  markdown    TEXT,
  anchors     TEXT,
  links       TEXT,
  UNIQUE (run, key)
);

CREATE VIEW page_texts (hash) AS
SELECT markdown FROM pages UNION ALL SELECT anchors FROM pages UNION ALL SELECT links FROM pages
UNION ALL
SELECT markdown FROM staged UNION ALL SELECT anchors FROM staged UNION ALL SELECT links FROM staged;
