-- A labelling project can change its strategy or its learner from one sitting to the next.
ALTER TABLE rounds ADD COLUMN strategy TEXT NOT NULL DEFAULT '';
ALTER TABLE rounds ADD COLUMN learner TEXT NOT NULL DEFAULT '';
UPDATE rounds SET (strategy, learner) = (SELECT strategy, learner FROM runs WHERE id = run);

-- Each is JSON, of the field of that name in evaluation/records.py's Round.
ALTER TABLE rounds RENAME COLUMN notes TO diagnostics;
ALTER TABLE rounds ADD COLUMN estimates TEXT NOT NULL DEFAULT '{}';
ALTER TABLE rounds ADD COLUMN hints TEXT NOT NULL DEFAULT '{}';
ALTER TABLE rounds ADD COLUMN sample TEXT NOT NULL DEFAULT 'null';
ALTER TABLE rounds ADD COLUMN rates TEXT NOT NULL DEFAULT 'null';
UPDATE rounds SET
    estimates = coalesce(json_extract(diagnostics, '$.estimates'), estimates),
    rates = coalesce(json_extract(diagnostics, '$.cost'), rates),
    hints = (
        SELECT json_group_object(key, CASE value
            WHEN 'Not learned yet' THEN 'not_learned'
            WHEN 'Still changing: keep labelling' THEN 'improving'
            ELSE 'level' END)
        FROM json_each(diagnostics, '$.hints')
    ),
    diagnostics = json_remove(diagnostics, '$.estimates', '$.cost', '$.hints', '$.trials'),
    memory = replace(memory, '"cast": {', '"split": {');

-- A span is a JSON object, as text/spans.py writes it.
UPDATE queue SET spans = keyed_spans(spans);
UPDATE predictions
SET spans = (SELECT json_group_object(key, json(keyed_spans(value))) FROM json_each(spans));
UPDATE selections SET detail = json_set(
    detail,
    '$.predicted', json(keyed_spans(json_extract(detail, '$.predicted'))),
    '$.terms', json(keyed_spans(json_extract(detail, '$.terms'))),
    '$.mwom', json(keyed_spans(json_extract(detail, '$.mwom')))
);
