CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- An import's rows are written in short batches, and show in the views once it is done.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    done INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE types (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    since INTEGER NOT NULL DEFAULT 0,  -- Labels up to this id were made before it was on offer.
    merged_into INTEGER REFERENCES types,
    import INTEGER
);

CREATE TABLE former_names (name TEXT PRIMARY KEY, type INTEGER NOT NULL REFERENCES types);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    import INTEGER NOT NULL,
    name TEXT NOT NULL UNIQUE,
    grp TEXT NOT NULL,
    split TEXT NOT NULL,
    held_out INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX documents_by_group ON documents (grp, held_out);

CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL,
    start INTEGER NOT NULL,
    tokens INTEGER NOT NULL,  -- Of cost.
    question INTEGER NOT NULL,  -- A hash of section and text: repeats share it.
    section TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX sentences_by_document ON sentences (document);
CREATE INDEX sentences_by_question ON sentences (question);

-- Append-only. See store/labels.py for how a sentence's rows make its verdict.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL,
    import INTEGER,
    action TEXT NOT NULL,
    annotator TEXT NOT NULL,
    at REAL NOT NULL,
    seconds REAL,
    origin TEXT NOT NULL,  -- How the sentence was chosen.
    inclusion REAL,  -- Its chance of being in a random sample.
    types TEXT,  -- JSON ids of the types on offer, or null for all.
    spans TEXT NOT NULL,  -- JSON [start, end, type, fragments?], from the sentence's start.
    parts TEXT,  -- JSON [start, end, types], where only part of the sentence was read.
    note TEXT,
    undoes INTEGER
);
CREATE INDEX labels_by_sentence ON labels (sentence);

-- The held-out sentences that may be asked, stratified before any of them was labelled.
CREATE TABLE sample (
    sentence INTEGER PRIMARY KEY,
    stratum TEXT NOT NULL,
    lot REAL NOT NULL,  -- A random number: a stratum's lowest is asked first.
    stands_for REAL NOT NULL  -- Held-out sentences, where only a share of them is listed.
);

-- The questions that are on someone's screen.
CREATE TABLE leases (question INTEGER PRIMARY KEY, seat INTEGER NOT NULL, expires REAL NOT NULL);

CREATE VIEW pending AS SELECT id FROM imports WHERE NOT done;
CREATE VIEW live_documents AS SELECT * FROM documents WHERE import NOT IN pending;
CREATE VIEW live_labels AS SELECT * FROM labels WHERE import IS NULL OR import NOT IN pending;
CREATE VIEW live_sentences AS
SELECT s.*, d.name, d.grp, d.split, d.held_out
FROM sentences AS s CROSS JOIN live_documents AS d ON d.id = s.document;
