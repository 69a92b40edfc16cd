DROP VIEW live_sentences;
DROP VIEW live_documents;
DROP VIEW live_labels;

ALTER TABLE imports ADD COLUMN source TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN undone REAL;

-- A removed type keeps its spans in the log, and comes back with them if it is added again.
-- `removed` is the newest label's id at the time, and `gaps` the JSON ranges of past removals.
ALTER TABLE types ADD COLUMN removed INTEGER;
ALTER TABLE types ADD COLUMN gaps TEXT NOT NULL DEFAULT '[]';

-- An amended note is a new row of the same name. Its unchanged sentences move to it, with their
-- labels. The old row keeps the others.
CREATE TABLE versioned_documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    import INTEGER NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 1,
    replaced_by INTEGER,  -- The import that brought the next version, or 0 if its own was undone.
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

-- Rows can now be deleted, and runs.db refers to their ids, so no id may be given out twice.
CREATE TABLE numbered_sentences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL,
    start INTEGER NOT NULL,
    tokens INTEGER NOT NULL,  -- Of cost.
    repeat_key INTEGER NOT NULL,  -- A hash of section and text: repeats share it.
    section TEXT NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO numbered_sentences SELECT * FROM sentences;
DROP TABLE sentences;
ALTER TABLE numbered_sentences RENAME TO sentences;
CREATE INDEX sentences_by_document ON sentences (document, start);
CREATE INDEX sentences_by_repeat_key ON sentences (repeat_key);
ALTER TABLE leases RENAME COLUMN question TO repeat_key;

-- Where a sentence that several versions of a note share lies in each of them.
CREATE TABLE placements (
    document INTEGER NOT NULL,
    sentence INTEGER NOT NULL,
    start INTEGER NOT NULL,
    repeat_key INTEGER NOT NULL,
    section TEXT NOT NULL,
    PRIMARY KEY (document, sentence)
) WITHOUT ROWID;
CREATE INDEX placements_by_sentence ON placements (sentence);

-- What a later import held too. If the first one is undone, the row passes to that one.
CREATE TABLE repeated_documents (
    document INTEGER NOT NULL,
    import INTEGER NOT NULL,
    grp TEXT,  -- Where it gave another.
    meta TEXT,  -- Where it gave any: the note's columns from then on.
    PRIMARY KEY (document, import)
) WITHOUT ROWID;
CREATE TABLE repeated_labels (
    label INTEGER NOT NULL,
    import INTEGER NOT NULL,
    PRIMARY KEY (label, import)
) WITHOUT ROWID;

-- Hashes of the patients and notes that were removed, so that no later import brings them back.
CREATE TABLE removed (hash INTEGER PRIMARY KEY);

-- Append-only. See store/labels.py for how a sentence's rows make its consensus.
CREATE TABLE numbered_labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sentence INTEGER NOT NULL,
    import INTEGER,
    action TEXT NOT NULL,
    annotator TEXT NOT NULL,
    at REAL NOT NULL,
    seconds REAL,
    origin TEXT NOT NULL,  -- How the sentence was chosen.
    inclusion REAL,  -- Its chance of being in a random sample.
    types TEXT,  -- JSON ids of the types on offer, or null for all.
    spans TEXT NOT NULL,  -- JSON objects as text/spans.py writes them, with types by id.
    parts TEXT,  -- JSON [start, end, types], where only part of the sentence was read.
    note TEXT,
    undoes INTEGER
);
INSERT INTO numbered_labels SELECT * FROM labels;
DROP TABLE labels;
ALTER TABLE numbered_labels RENAME TO labels;
CREATE INDEX labels_by_sentence ON labels (sentence);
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
    last_sentence INTEGER NOT NULL,  -- The newest that had its chance.
    type INTEGER  -- What an audit looks for.
);
ALTER TABLE sample ADD COLUMN wave INTEGER NOT NULL DEFAULT 1;
-- Format 1 did not say which sentences were listed together, so each import's make a wave.
UPDATE sample SET wave = (
    SELECT import FROM documents WHERE id = (SELECT document FROM sentences WHERE id = sentence));
INSERT INTO waves SELECT DISTINCT wave, 'checks', NULL, value, NULL
FROM sample, facts WHERE name = 'sample_listed_to';
DELETE FROM facts WHERE name = 'sample_listed_to';
ALTER TABLE sample ADD COLUMN repeat_key INTEGER;
ALTER TABLE sample ADD COLUMN boost REAL NOT NULL DEFAULT 1;
UPDATE sample SET repeat_key = (SELECT repeat_key FROM sentences WHERE id = sentence);
CREATE INDEX sample_by_repeat_key ON sample (repeat_key);

-- The notes that an audit drew. A patient's notes are drawn together, and read in one turn.
CREATE TABLE audit_sample (
    wave INTEGER NOT NULL REFERENCES waves,
    document INTEGER NOT NULL,
    chance REAL NOT NULL,
    stratum INTEGER NOT NULL DEFAULT 0,
    turn INTEGER NOT NULL DEFAULT 0,
    read_at REAL,
    annotator TEXT,
    PRIMARY KEY (wave, document)
);

-- The name that a reviewer gave to an `event` or a `drug`, by a hash of the note's words for it.
CREATE TABLE merged_names (
    kind TEXT NOT NULL,
    hash INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (kind, hash)
) WITHOUT ROWID;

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

CREATE VIEW live_labels AS SELECT * FROM labels WHERE import IS NULL OR import NOT IN pending;
CREATE VIEW live_documents AS SELECT * FROM documents
WHERE import NOT IN pending AND (replaced_by IS NULL OR replaced_by IN pending);
CREATE VIEW live_sentences AS
SELECT s.*, d.name, d.grp, d.split, d.held_out, d.import
FROM sentences AS s CROSS JOIN live_documents AS d ON d.id = s.document;
CREATE VIEW stored_sentences AS
SELECT s.*, d.name, d.grp, d.split, d.held_out, d.import
FROM sentences AS s CROSS JOIN documents AS d ON d.id = s.document;
