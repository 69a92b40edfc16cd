"""Transformers and pytorch-crf: float32, 16 sentences a batch, padded, every weight trained."""

from math import ceil

import torch
from job import play, read_job
from torch.nn.utils.rnn import pad_sequence
from torchcrf import CRF
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

job = read_job()
torch.manual_seed(0)
tokenizer = AutoTokenizer.from_pretrained(job.encoder)
encoder = AutoModel.from_pretrained(job.encoder)
head = torch.nn.Linear(encoder.config.hidden_size, len(job.tags))
crf = CRF(len(job.tags), batch_first=True)
network = torch.nn.ModuleList([encoder, head, crf])


def emit(sentences):
    batch = [sentence["words"] for sentence in sentences]
    inputs = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
    states = encoder(**inputs)[0]
    firsts = [
        states[row, [owners.index(word) for word in range(len(words))]]
        for row, words in enumerate(batch)
        for owners in [inputs.word_ids(row)]
    ]
    mask = pad_sequence([torch.ones(len(words), dtype=bool) for words in batch], True)
    return head(pad_sequence(firsts, True)), mask


def train():
    epochs = job.epochs or 8
    groups = [{"params": encoder.parameters()}, {"params": network[1:].parameters(), "lr": 6e-3}]
    optimizer, steps = torch.optim.AdamW(groups, 3e-4), epochs * ceil(len(job.train) / 16)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    network.train()
    for _ in range(epochs):
        for rows in torch.randperm(len(job.train)).split(16):
            batch = [job.train[row] for row in rows]
            emissions, mask = emit(batch)
            tags = pad_sequence([torch.tensor(sentence["tags"]) for sentence in batch], True)
            (-crf(emissions, tags, mask, "mean")).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return epochs


def emitted(sentences):
    network.eval()
    return (emit(sentences[first : first + 16]) for first in range(0, len(sentences), 16))


@torch.no_grad()
def choose():
    """By least confidence."""
    confidences = []
    for emissions, mask in emitted(job.pool):
        best = pad_sequence([torch.tensor(tags) for tags in crf.decode(emissions, mask)], True)
        confidences.append(crf(emissions, best, mask, "none"))
    return torch.cat(confidences).argsort()[: job.batch]


@torch.no_grad()
def tag():
    return [tags for batch in emitted(job.test) for tags in crf.decode(*batch)]


play(job, train, choose, tag)
