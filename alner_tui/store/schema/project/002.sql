DROP VIEW live_sentences;
DROP VIEW live_documents;

ALTER TABLE imports ADD COLUMN source TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN undone REAL;

-- An amended note is a new row of the same name. The old row keeps its sentences and labels.
CREATE TABLE versioned_documents (
    id INTEGER PRIMARY KEY,
    import INTEGER NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 1,
    replaced_by INTEGER,  -- The import that brought the next version.
    grp TEXT NOT NULL,
    split TEXT NOT NULL,
    held_out INTEGER NOT NULL,
    meta TEXT,  -- JSON {column: value}: the note's other columns.
    text TEXT NOT NULL,
    UNIQUE (name, version)
);
INSERT INTO versioned_documents (id, import, name, grp, split, held_out, text)
SELECT id, import, name, grp, split, held_out, text FROM documents;
DROP TABLE documents;
ALTER TABLE versioned_documents RENAME TO documents;
CREATE INDEX documents_by_group ON documents (grp, held_out);

ALTER TABLE sentences RENAME COLUMN question TO repeat_key;
ALTER TABLE leases RENAME COLUMN question TO repeat_key;

-- A span is a JSON object, as text/spans.py writes it, with its type's id as the label.
UPDATE labels SET spans = keyed_spans(spans) WHERE spans != '[]';
-- A labeller of format 1 may still be open. It must be told that nothing was saved.
CREATE TRIGGER spans_are_keyed BEFORE INSERT ON labels WHEN substr(NEW.spans, 1, 2) = '[['
BEGIN SELECT RAISE(ABORT, 'This project was upgraded. Start alner again.'); END;

-- Spans that an imported file proposes. They are shown to a person, and never train or score.
CREATE TABLE suggestions (
    id INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL,
    import INTEGER NOT NULL,
    source TEXT NOT NULL,
    span TEXT NOT NULL,  -- As in labels.
    confidence REAL
);
CREATE INDEX suggestions_by_sentence ON suggestions (sentence);

-- One drawing of a random sample. Its scores speak only for the text that there was by then.
CREATE TABLE waves (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,  -- `checks` draws held-out sentences, and `audit` unreviewed notes.
    at REAL,
    last_sentence INTEGER NOT NULL  -- The newest that had its chance.
);
INSERT INTO waves SELECT 1, 'checks', NULL, value FROM facts WHERE name = 'sample_listed_to';
DELETE FROM facts WHERE name = 'sample_listed_to';
ALTER TABLE sample ADD COLUMN wave INTEGER NOT NULL DEFAULT 1;
ALTER TABLE sample ADD COLUMN repeat_key INTEGER;
UPDATE sample SET repeat_key = (SELECT repeat_key FROM sentences WHERE id = sentence);
CREATE INDEX sample_by_repeat_key ON sample (repeat_key);

-- The notes that an audit drew.
CREATE TABLE audit_sample (
    wave INTEGER NOT NULL REFERENCES waves,
    document INTEGER NOT NULL,
    chance REAL NOT NULL,
    PRIMARY KEY (wave, document)
);

-- A person's decision on one finding. Append-only; it says nothing of the rest of the sentence.
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL,
    span TEXT NOT NULL,  -- As in labels, with the suspected drugs as the reviewer left them.
    action TEXT NOT NULL,  -- confirm, reject or undo.
    annotator TEXT NOT NULL,
    at REAL NOT NULL,
    seconds REAL,
    wave INTEGER REFERENCES waves,  -- The audit in which it was found, if any.
    undoes INTEGER
);
CREATE INDEX verdicts_by_sentence ON verdicts (sentence);

CREATE VIEW live_documents AS SELECT * FROM documents
WHERE import NOT IN pending AND (replaced_by IS NULL OR replaced_by IN pending);
CREATE VIEW live_sentences AS
SELECT s.*, d.name, d.grp, d.split, d.held_out
FROM sentences AS s CROSS JOIN live_documents AS d ON d.id = s.document;
