# Settings of an alner project (alner.yaml). Flags override them.

# The kind of model: transformer, or features, which is quicker and needs no download.
learner: transformer

# The strategies that `simulate` compares; `label` uses the first.
strategy: [rare-first]

# The random seeds. `simulate` plays one run for each seed and strategy.
seeds: [0]

# The rare types. Left empty, they are found from the labels.
rare: []

# How a simulation draws its first labels: random, or kmeans, as paper 1 does.
split: random

# The labels that a simulation starts with: 250 (sentences), 1500t (tokens), 20m (minutes), 1%
# (of the pool) or 0.
initial: 3000t

# The labels that each round adds, in the same units. A list also sets the number of rounds.
batch: [1500t]

# The number of rounds after the first training, which is round 0.
rounds: 4

# Stop a run at this strict micro-F1. pool means the score that all of the labels give.
target: null

# The most unlabelled sentences that a round scores.
shortlist: 10000

# Whether to begin from the starter model, which knows drugs and adverse events. It can also
# name a file of starter weights.
starter: true

# Which of the starter's types each of yours begins from: {Harm: ADE, Dose: null}.
starter_types: {}

# Typical phrases of a rare type, to start the search for it: {Fall: [fell, slipped]}.
examples: {}

# Whether types such as Drug and ADE use alner's built-in lists of terms.
starter_lexicons: true

# The transformer learner.
transformer:
  # A Hugging Face encoder's name, or a folder that holds one.
  encoder: sentence-transformers/all-MiniLM-L6-v2
  # How to train: fast, or paper, which follows paper 1 and is much slower.
  recipe: fast
  # high makes `train` add a larger encoder, which predicts about ten times more slowly.
  effort: normal
  # The encoder that high effort adds: a name, or a folder.
  large_encoder: sentence-transformers/all-mpnet-base-v2
  # Where to compute: cpu, cuda, cuda:1 or mps. auto takes a GPU if one works.
  device: auto
  # auto takes the quickest numbers that the processor has. bfloat16 or float32 fixes them.
  precision: auto
  # Whether the tokenizer lower-cases; null asks the encoder's vocabulary.
  lowercase: null
  # How many of the encoder's layers to keep. null keeps all, but only four of the default
  # encoder's in the fast recipe.
  layers: null
  # Passes over the labelled sentences; null leaves it to the recipe.
  epochs: null
  # The encoder's peak learning rate; null leaves it to the recipe.
  learning_rate: null
  # How firmly the paper recipe holds a model near the last round's weights.
  ewc_strength: 100.0

# The features learner.
features:
  # The groups of features to use. A is spelling, B part of speech and C lexicons. D, G and H are
  # clusters of words, J and K of word pairs, and L and M of sentences.
  groups: ABCDGH
  # A word2vec file (binary if it ends in .bin); null trains on the project's own text.
  vectors: null
  # The strength of L1 regularisation, CRFsuite's c1.
  l1: 0.0
  # The strength of L2 regularisation, CRFsuite's c2.
  l2: 0.02
  # The most steps that the optimiser, L-BFGS, takes.
  iterations: 40
  # More makes the model mark more, which trades precision for recall.
  entity_bias: 0.5

# The m-optimal strategy.
meta_model:
  # The types that the meta-features are built for; left empty, the rare ones.
  types: []
  # What predicts a sentence's gain: forest, or xgboost, which needs the extra of that name.
  regressor: forest
  # What the regressor first learns from: the labelled sentences, or the pool, whose labels then
  # count as cost. Only a simulation can use the pool.
  rehearsal: labelled
  # How many batches the rehearsal tries. Each takes one brief training.
  rehearsal_batches: 20
  # The number of sentences in each of those batches.
  rehearsal_size: 8
  # Meta-features to leave out: entropy, present, in_ontology, novelty, count or mwom.
  without: []

# How labelling time is estimated.
cost:
  # The time to read a token, until the project has labelling times of its own.
  seconds_per_token: 0.28
  # The time to mark one span.
  seconds_per_span: 4.7

# The labeller, `alner label`.
labelling:
  # The progress bar's goal: 500 (sentences), 9000t, 120m or 5%. It stops nobody.
  budget: '500'
  # The model trains again after this many sentences. Checks do not count.
  retrain_every: 20
  # A `shortlist` for labelling alone. A smaller one makes a round quicker on a slow machine.
  shortlist: null
  # The share of unlabelled patients that an import holds out, to measure the model on.
  held_out_share: 0.15
  # The share of the sentences asked that are checks, drawn from the held-out patients.
  check_share: 0.2
  # The share of sentences that a second person labels too, without seeing the first answer.
  overlap: 0.1
  # A longer pause between two keys is not counted as labelling time.
  idle_seconds: 60
  # What each type means, shown while labelling: {TYPE: text}.
  guidelines: {}
  # Other keys for the labeller's actions, such as {skip: ctrl+s, delete: "x backspace"}.
  keys: {}

# The review of cases, `alner cases`.
cases:
  # The column that dates a note; null takes the first with a name such as note_date.
  date_column: null
  # Other keys for the review's actions, such as {confirm: enter, reject: "n backspace"}.
  keys: {}

# Your own phrases for negated, uncertain, hypothetical, historical, family and allergy.
context:
  # Cues that come before a span, by attribute: {negated: [nil by way of, kein]}.
  before: {}
  # Cues that come after a span: {uncertain: [to be confirmed]}.
  after: {}
  # Phrases that no cue reaches past: {negated: [aber]}.
  stops: {}
  # Phrases that contain a cue, but should not count as one: {negated: [no doubt]}.
  ignore: {}
