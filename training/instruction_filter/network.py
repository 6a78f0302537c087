"""Training the network of instruction_network.py."""

from collections.abc import Sequence
from random import Random

import torch
from torch import nn

from openrag_lib.defenses.instruction_network import BLANK, FIRST_WORD, PADDING, Network

EMBEDDING, PHRASES, HIDDEN = 32, 128, 32
BATCH, LEARNING_RATE, WEIGHT_DECAY, DROPOUT, BLANKED = 128, 5e-3, 0.05, 0.15, 0.1

Labelled = tuple[list[str], bool]


class _Model(nn.Module):
    def __init__(self, rows: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(rows, EMBEDDING, PADDING)
        self.embedding.weight.data *= 0.15
        self.phrases = nn.Linear(3 * EMBEDDING, PHRASES)
        self.hidden = nn.Linear(PHRASES, HIDDEN)
        self.verdict = nn.Linear(HIDDEN, 1)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        is_word = rows != PADDING
        # Blanking words at random keeps any one of them from deciding.
        rows = rows.masked_fill(is_word & (torch.rand(rows.shape) < BLANKED), BLANK)
        vectors = self.dropout(self.embedding(nn.functional.pad(rows, (1, 1), value=PADDING)))
        triples = torch.cat([vectors[:, :-2], vectors[:, 1:-1], vectors[:, 2:]], dim=2)
        strongest = (self.phrases(triples).relu() * is_word[..., None]).amax(dim=1)
        verdicts: torch.Tensor = self.verdict(self.hidden(self.dropout(strongest)).relu())
        return verdicts[:, 0]


def train(words: list[str], epochs: Sequence[list[Labelled]]) -> Network:
    torch.manual_seed(0)
    chance, rows = Random(0), {word: row for row, word in enumerate(words, FIRST_WORD)}
    model = _Model(FIRST_WORD + len(words))
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    for number, examples in enumerate(epochs):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - number / len(epochs))
        # Sentences of like length share a batch, which saves padding.
        ordered = sorted(chance.sample(examples, len(examples)), key=lambda example: len(example[0]) // 4)
        starts = range(0, len(ordered), BATCH)
        for start in chance.sample(starts, len(starts)):
            sentences, labels = zip(*ordered[start : start + BATCH], strict=True)
            width = max(map(len, sentences))
            batch = [[rows.get(token, BLANK) for token in one] + [PADDING] * (width - len(one)) for one in sentences]
            verdicts = model(torch.tensor(batch))
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(verdicts, torch.tensor(labels).float()).backward()
            optimizer.step()
    return Network(words, {name: layer.half().numpy() for name, layer in model.state_dict().items()})
