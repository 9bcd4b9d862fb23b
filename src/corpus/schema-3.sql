-- The page store in version 3 of both databases.

-- A page's links, one a line, stand in its row: an unchanged run reads them all. The column is the
-- last, so that reading the rest passes over it.
UPDATE pages SET links = (SELECT body FROM texts WHERE hash = links);
UPDATE staged SET links = (SELECT body FROM texts WHERE hash = links);

DROP VIEW page_texts;
CREATE VIEW page_texts (hash) AS
SELECT markdown FROM pages UNION ALL SELECT anchors FROM pages
UNION ALL SELECT markdown FROM staged UNION ALL SELECT anchors FROM staged;

-- The stored pages that an unfinished run has found unchanged, many to a row.
CREATE TABLE unchanged (
  run  TEXT NOT NULL,
  at   INTEGER NOT NULL, -- Unix time
  keys TEXT NOT NULL     -- as in staged, one a line
);
