"""The learners by name. Each is a package here, with a section of that name in the settings."""

from typing import NamedTuple


class RegisteredLearner(NamedTuple):
    """What the rest of alner must know of a learner without importing it."""

    libraries: tuple[str, ...]  # Those whose versions can change its results.
    has_dropout: bool
    has_encoder: bool  # If not, a saved model holds the lexicons.
    retains: str  # What a saved model keeps of the notes, in Markdown for its card.


LEARNERS = {
    "transformer": RegisteredLearner(
        libraries=("numpy", "scikit-learn", "torch", "transformers", "pytorch-crf", "onnxruntime"),
        has_dropout=True,
        has_encoder=True,
        retains="""\
No file here holds a note, a sentence or a document's id, and the vocabulary is the encoder's own,
unchanged. But the weights were fitted to the labelled sentences, and a neural network can memorise
parts of what it is trained on: someone with this folder may be able to tell whether a phrase or a
name was among them. The same holds for the project's unlabelled training notes, as the model also
trains on a sample of those.""",
    ),
    "features": RegisteredLearner(
        libraries=("numpy", "scikit-learn", "python-crfsuite", "scipy", "textblob"),
        has_dropout=False,
        has_encoder=False,
        retains="""\
No file here holds readable text or a document's id, but **words of the notes can be recovered**.
The model keeps hashes of:

- words, word parts and neighbouring words of the labelled sentences, with their weights;
- the words that occur twice or more in the project's training notes, **labelled or not**, with
  vectors that show which words occur in like places;
- every term of the project's lexicons.

A hash is no encryption. Anyone with this folder can test whether a name, a number or any other
guessed word is there.""",
    ),
}
