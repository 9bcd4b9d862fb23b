-- From version 1 of history.sqlite to 2, after the page store's own tables are made.

-- Each current record becomes a page, at the address where its own source saw it if one did.
INSERT OR IGNORE INTO pages
SELECT versions.manifest_id, coalesce(footprint ->> 'url', versions.url),
       nullif(address, footprint ->> 'url'), versions.source_id, links IS NOT NULL, '{}',
       json_object('url', coalesce(footprint ->> 'url', versions.url), 'content_hash', versions.hash),
       json_object('title', coalesce(seen.title, versions.title)),
       versions.hash, coalesce(versions.anchors, seen.anchors, 'no anchors'), NULL
FROM versions LEFT JOIN (
  SELECT sightings.*, max(sightings.source_id = versions.source_id)
  FROM sightings JOIN versions USING (manifest_id, url) WHERE until IS NULL
  GROUP BY manifest_id, url
) seen USING (manifest_id, url)
WHERE until IS NULL;

DROP TABLE sightings;
DROP TABLE sitemaps;
ALTER TABLE texts DROP COLUMN held_by;
INSERT INTO texts VALUES ('no anchors', '[]');

CREATE VIEW texts_in_use (hash) AS
SELECT hash FROM page_texts UNION ALL SELECT hash FROM versions
UNION ALL SELECT content FROM versions UNION ALL SELECT anchors FROM versions;
