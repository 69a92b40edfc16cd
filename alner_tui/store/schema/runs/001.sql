CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    experiment TEXT NOT NULL,  -- Shared by runs that differ only in strategy and seed.
    kind TEXT NOT NULL,
    learner TEXT NOT NULL,
    strategy TEXT NOT NULL,
    seed INTEGER NOT NULL,
    planned_rounds INTEGER NOT NULL,
    rare TEXT NOT NULL,
    pool TEXT NOT NULL,
    settings TEXT NOT NULL,
    provenance TEXT NOT NULL,
    created REAL NOT NULL,
    target REAL,
    status TEXT NOT NULL,
    error TEXT NOT NULL DEFAULT '',
    round INTEGER NOT NULL DEFAULT 0,
    phase TEXT NOT NULL DEFAULT '',
    progress REAL NOT NULL DEFAULT 0,
    stop_asked INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE rounds (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    round INTEGER NOT NULL,
    cost TEXT NOT NULL,
    counts TEXT NOT NULL,
    timings TEXT NOT NULL,
    notes TEXT NOT NULL,
    memory TEXT NOT NULL,
    PRIMARY KEY (run, round)
);

CREATE TABLE selections (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    round INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    sentence INTEGER NOT NULL,
    score REAL,
    reason TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (run, round, rank)
);

-- The latest model's spans on the test sentences: JSON {sentence id: spans}.
CREATE TABLE predictions (
    run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    spans TEXT NOT NULL
);

-- What a person should label next, best first, with the latest model's suggestions.
CREATE TABLE queue (
    rank INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL,
    origin TEXT NOT NULL,
    reason TEXT NOT NULL,
    spans TEXT NOT NULL
);
