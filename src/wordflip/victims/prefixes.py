"""An LSTM's pooled states, with each beginning that texts share read only once.

An attack's texts differ in a few words, so about half of all steps are shared. For scoring only:
nothing here is differentiable.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn


@torch.no_grad()
def pool_states(lstm: nn.LSTM, vectors: Tensor, tokens: NDArray[np.int64], pooling: str) -> Tensor:
    """One row per text. `tokens` are rows of `vectors`, padded at the end with -1."""
    order = np.lexsort(tokens.T[::-1])
    tokens = tokens[order]
    real = tokens >= 0
    lengths = real.sum(axis=1)
    # Sorted, a text has a state of its own from where it parts from the text above it.
    parted = np.logical_or.accumulate(np.diff(tokens, axis=0, prepend=-2) != 0, axis=1) & real
    states = parted.cumsum(axis=0) - 1
    parents = np.pad(states, ((0, 0), (1, 0)))

    input_weight, state_weight, input_bias, state_bias = lstm.all_weights[0]
    by_word = nn.functional.linear(vectors, input_weight, input_bias + state_bias)
    hidden = cell = vectors.new_zeros(1, lstm.hidden_size)
    pool = hidden if pooling == "mean" else hidden - torch.inf
    pooled = vectors.new_empty(len(tokens), lstm.hidden_size)
    for step, own in enumerate(parted.T):
        above = torch.from_numpy(parents[own, step])
        gates = by_word.index_select(0, torch.from_numpy(tokens[own, step]))
        gates.addmm_(hidden.index_select(0, above), state_weight.T)
        candidate = _tanh(gates.chunk(4, dim=1)[2])
        admit, keep, _, show = gates.sigmoid_().chunk(4, dim=1)
        cell = cell.index_select(0, above).mul_(keep).addcmul_(admit, candidate)
        hidden = _tanh(cell).mul_(show)
        pool = pool.index_select(0, above)
        pool = pool.add_(hidden) if pooling == "mean" else pool.clamp_min_(hidden)
        if (ended := lengths == step + 1).any():
            pooled[ended] = pool[states[ended, step]]
    if pooling == "mean":
        pooled /= torch.from_numpy(lengths)[:, None]
    return pooled[order.argsort()]


def _tanh(values: Tensor) -> Tensor:
    """Through the sigmoid, which is the faster of the two on a CPU."""
    return (2 * values).sigmoid_().mul_(2).sub_(1)
