# Settings of an alner project (alner.yaml). Flags override them.

# transformer, or features: a CRF that needs no download.
learner: transformer

# The strategies that `simulate` compares; `label` uses the first.
strategy: [rare-first]

# One run for each seed and strategy.
seeds: [0]

# The rare types. Left empty, they are found from the labels.
rare: []

# How the initial set is drawn: random, of size `initial`, or paper 1's kmeans split.
split: random

# 250 sentences, 1500t tokens, 20m estimated minutes, 1% of the pool, or 0 for no labels.
initial: 3000t

# Each round's budget. A list of several sets the number of rounds too.
batch: [1500t]

# Rounds after round 0.
rounds: 4

# Stop a run at this strict micro-F1; pool means that of training on the whole pool.
target: null

# Of a larger pool, a round scores only this many sentences.
shortlist: 10000

# Begin from the built-in starter model, which knows drugs and adverse events; or a file.
starter: true

# The starter's type for one of yours, or null for none: {Harm: ADE, Dose: null}.
starter_types: {}

# Phrases like those that a rare type occurs in, to start the search for it: {Fall: [fell]}.
examples: {}

# Use the built-in lexicon of each type that has one by its name.
starter_lexicons: true

# The transformer learner.
transformer:
  # A Hugging Face encoder's name, or a folder that holds one.
  encoder: sentence-transformers/all-MiniLM-L6-v2
  # fast, or paper: paper 1's schedule, with early stopping and EWC.
  recipe: fast
  # high makes `train` add a larger encoder: a better model, and ten times as slow.
  effort: normal
  # The encoder that high effort adds: a name, or a folder.
  large_encoder: sentence-transformers/all-mpnet-base-v2
  # auto (CUDA or MPS when present), cpu, cuda, cuda:1 or mps.
  device: auto
  # auto (bfloat16, and int8 for scoring, where the processor has them), bfloat16 or float32.
  precision: auto
  # Whether the tokenizer lower-cases; null asks the encoder's vocabulary.
  lowercase: null
  # The encoder's lowest layers to keep; null is all, but 4 of MiniLM-L6 in the fast recipe.
  layers: null
  # Passes over the labelled sentences; null leaves it to the recipe.
  epochs: null
  # The encoder's peak learning rate; null leaves it to the recipe.
  learning_rate: null
  # How firmly the paper recipe holds to the last round's weights.
  ewc_strength: 100.0

# The features learner.
features:
  # A surface, B part of speech, C lexicon, DGH word, JK bigram and LM sentence clusters.
  groups: ABCDGH
  # A word2vec file (binary if it ends in .bin); null trains on the project's own text.
  vectors: null
  # CRFsuite's c1.
  l1: 0.0
  # CRFsuite's c2.
  l2: 0.02
  # The most steps of L-BFGS.
  iterations: 40
  # Added to every tag but O, as a CRF trained on little text marks too little.
  entity_bias: 0.5

# The m-optimal strategy.
meta_model:
  # The types that the meta-features are built for; left empty, the rare ones.
  types: []
  # forest, or xgboost, which needs the extra of that name.
  regressor: forest
  # Where the first targets come from: labelled is free; pool buys labels, in simulations.
  rehearsal: labelled
  # How many batches the rehearsal tries. Each takes one brief training.
  rehearsal_batches: 20
  # Sentences in each of them.
  rehearsal_size: 8
  # Meta-features to leave out: entropy, present, in_ontology, novelty, count or mwom.
  without: []

# The model behind estimated minutes.
cost:
  # Estimated reading time, until a project has labelling times of its own.
  seconds_per_token: 0.28
  # Estimated time to mark one span.
  seconds_per_span: 4.7

# `alner label`.
labelling:
  # What the progress bar counts up to: 500 sentences, 9000t, 120m worked or 5% of the pool.
  budget: '500'
  # Sentences between retrainings.
  retrain_every: 20
  # A `shortlist` for labelling alone. A smaller one makes a round quicker on a slow machine.
  shortlist: null
  # The share of unlabelled groups that an import sets aside for measuring progress.
  held_out_share: 0.15
  # The share of the sentences asked that are drawn from those groups.
  check_share: 0.2
  # The share of sentences that a second annotator labels too, blind.
  overlap: 0.1
  # A longer pause between two keys is not counted as labelling time.
  idle_seconds: 60
  # What each type means, shown while labelling: {TYPE: text}.
  guidelines: {}
  # Other keys for the labeller's actions, such as {skip: ctrl+s, delete: "x backspace"}.
  keys: {}

# `alner cases`.
cases:
  # The column that dates a note; null takes the first with a name such as note_date.
  date_column: null
  # Other keys for the review's actions, such as {confirm: enter, reject: "n backspace"}.
  keys: {}

# Your own cues for negated, uncertain, hypothetical, historical, family and allergy.
context:
  # Cues that come before a span, by attribute: {negated: [nil by way of, kein]}.
  before: {}
  # Cues that come after a span: {uncertain: [to be confirmed]}.
  after: {}
  # Phrases that no cue reaches past: {negated: [aber]}.
  stops: {}
  # Phrases that hold a cue and are none: {negated: [no doubt]}.
  ignore: {}
