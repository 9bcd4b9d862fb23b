-- From version 1 of .cache/state.sqlite to 2, after the page store's own tables are made.

CREATE TABLE texts (hash TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE VIEW texts_in_use AS SELECT hash FROM page_texts;

-- Version 1 kept whatever an address last gave, even a notice that did not replace its file. Such
-- a row has another page's address or text. It is left out, and its page is read from its file.
CREATE TEMP TABLE carried AS
SELECT old.rowid AS id, files.url, files.source, files.start, old.hash, old.footprint, old.details
FROM files JOIN pages_1 old USING (source)
WHERE old.footprint ->> 'url' = files.url AND old.hash NOT IN (
  SELECT hash FROM pages_1 GROUP BY hash HAVING count(DISTINCT footprint ->> 'url') > 1);

INSERT INTO texts
SELECT 'markdown ' || id, markdown FROM carried JOIN pages_1 ON pages_1.rowid = id
UNION ALL SELECT 'anchors ' || id, details -> 'anchors' FROM carried;

INSERT INTO pages
SELECT '', url, nullif(source, url), start, source != start, '{}',
       json_object('url', url, 'content_hash', hash,
                   'last_modified', footprint ->> '$.validators.last_modified'),
       json_set(details -> 'page', '$.keywords', details -> 'keywords'),
       'markdown ' || id, 'anchors ' || id, NULL
FROM carried;

ALTER TABLE files RENAME TO files_1;

-- The files that cyte wrote.
CREATE TABLE files (
  path     TEXT PRIMARY KEY,
  url      TEXT,    -- of its page or image
  hash     INTEGER, -- XXH3 of the bytes; null if they are not known, so that no edit can be told
  previous INTEGER  -- of the bytes before, which a killed run may not have replaced
) WITHOUT ROWID;

INSERT INTO files SELECT path, url, hash, NULL FROM files_1;

DROP TABLE carried;
DROP TABLE files_1;
DROP TABLE pages_1;
DROP TABLE steps;
