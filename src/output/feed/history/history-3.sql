-- From version 2 of history.sqlite to 3: a record has its page's data and language.

ALTER TABLE versions ADD data TEXT;
ALTER TABLE versions ADD lang TEXT;

UPDATE versions SET lang = known.lang
FROM (SELECT markdown, max(details ->> 'lang') AS lang FROM pages GROUP BY markdown) known
WHERE known.markdown = versions.hash;

DROP VIEW current_pages;
CREATE VIEW current_pages (key, version, url, title, markdown, anchors, lang) AS
SELECT record_id, content || '-' || since, url, title,
       (SELECT body FROM texts WHERE texts.hash = versions.content),
       coalesce((SELECT body FROM texts WHERE texts.hash = versions.anchors), '[]'), lang
FROM versions WHERE until IS NULL;
