import os
import string

import pytest
from hypothesis import settings

from tests.helpers import DRUGS, EVENTS, FRAMES

os.environ.setdefault("OMP_NUM_THREADS", "1")  # Tiny models only lose by threads.

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an untrained BERT, small enough to fit the toy corpus in a second."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = " ".join([*DRUGS, *EVENTS, *FRAMES]).lower().replace(".", " ").split()
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters, *words]
    pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)])
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def default_encoder():
    """MiniLM, which the starter model needs. It is downloaded if it is not on disk."""
    from alner_tui.config import Settings
    from alner_tui.errors import AlnerError
    from alner_tui.learners.transformer.encoder import load_encoder

    try:
        load_encoder(name := Settings().transformer.encoder)
    except AlnerError:
        pytest.skip("needs the default encoder")
    return name
