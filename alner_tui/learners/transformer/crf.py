"""pytorch-crf with BIO constraints, partial labels and marginals."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from torchcrf import CRF

from alner_tui.learners.chain import FORBIDDEN, Chain, bio_penalties


class _Penalised(nn.Module):
    penalty: Tensor

    def __init__(self, penalty: Tensor) -> None:
        super().__init__()
        self.register_buffer("penalty", penalty, persistent=False)

    def forward(self, scores: Tensor) -> Tensor:
        return scores + self.penalty


class BioCrf(CRF):  # type: ignore[misc]
    """A linear-chain CRF that admits only valid BIO tag sequences."""

    def __init__(self, tag_count: int) -> None:
        super().__init__(tag_count)
        names = ("start_transitions", "transitions")
        for name, penalty in zip(names, bio_penalties(tag_count), strict=True):
            parametrize.register_parametrization(
                self, name, _Penalised(torch.tensor(penalty).float())
            )

    def loss(self, emissions: Tensor, allowed: Tensor, mask: Tensor) -> Tensor:
        """Each sentence's negative log-likelihood, summed over the paths that its labels allow.

        `emissions` and `allowed` are words by sentences by tags. A fully labelled sentence allows
        one path, so this is then the usual loss.
        """
        both = torch.cat([emissions, emissions + FORBIDDEN * ~allowed], dim=1)
        with parametrize.cached():
            free, bound = self._compute_normalizer(both, mask.repeat(1, 2)).chunk(2)
        loss: Tensor = free - bound
        return loss

    def chain(self) -> Chain:
        """The same scores, for Viterbi and marginals over many sentences at once."""
        scores = (self.start_transitions, self.transitions, self.end_transitions)
        return Chain(*(score.detach().cpu().numpy() for score in scores))
