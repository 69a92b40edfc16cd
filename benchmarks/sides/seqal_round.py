"""SeqAL: Flair's tagger over the same encoder, fine-tuned, and least-confidence sampling."""

from tempfile import TemporaryDirectory

import torch
from flair.data import Sentence
from flair.datasets import SentenceDataset
from flair.embeddings import TransformerWordEmbeddings
from flair.optim import LinearSchedulerWithWarmup
from job import play, read_job
from seqal.active_learner import ActiveLearner
from seqal.datasets import Corpus
from seqal.samplers import LeastConfidenceSampler


def flair_sentence(given):
    sentence = Sentence(given["words"])
    for number, tag in enumerate(given.get("tags", ())):
        sentence[number].add_tag("ner", job.tags[tag])
    return sentence


job = read_job()
torch.manual_seed(0)
labelled, pool, test = (list(map(flair_sentence, own)) for own in (job.train, job.pool, job.test))
tagger = {"tag_type": "ner", "hidden_size": 256, "use_rnn": False, "reproject_embeddings": False}
tagger["embeddings"] = TransformerWordEmbeddings(job.encoder, layers="-1", fine_tune=True)
trainer = {"max_epochs": job.epochs or 8, "mini_batch_size": 16, "learning_rate": 3e-4}
trainer |= {"optimizer": torch.optim.AdamW, "scheduler": LinearSchedulerWithWarmup}
# Nothing is timed that the others do not do: nothing is saved, and one sentence validates.
trainer |= {"embeddings_storage_mode": "none", "param_selection_mode": True, "num_workers": 0}
corpus = Corpus(*map(SentenceDataset, (labelled, labelled[:1], labelled[:1])))
learner = ActiveLearner(corpus, LeastConfidenceSampler(), tagger, trainer)


def train():
    with TemporaryDirectory() as folder:
        learner.initialize(folder)
    learner.trained_tagger.eval()
    return trainer["max_epochs"]


def tag():
    learner.trained_tagger.predict(test)
    numbers = {name: number for number, name in enumerate(job.tags)}
    return [[numbers.get(token.get_tag("ner").value, 0) for token in own] for own in test]


play(job, train, lambda: learner.query(pool, job.batch), tag)
