"""The filter's second opinion: a small convolutional network, which errs on other sentences than the logistic model."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

NETWORK = Path(__file__).with_name("instruction_network.npz")
PADDING, BLANK, FIRST_WORD = 0, 1, 2  # rows of the embedding


class Network:
    def __init__(self, words: list[str], layers: dict[str, NDArray[np.floating]]) -> None:
        self.words = words
        self.layers = {name: layer.astype(np.float32) for name, layer in layers.items()}
        self._rows = {word: row for row, word in enumerate(words, FIRST_WORD)}

    @classmethod
    def load(cls) -> "Network":
        with np.load(NETWORK, allow_pickle=False) as stored:
            return cls(stored["words"].tolist(), {name: stored[name] for name in stored if name != "words"})

    def log_odds(self, tokens: list[str]) -> float:
        layers = self.layers
        vectors = layers["embedding.weight"][[PADDING, *(self._rows.get(token, BLANK) for token in tokens), PADDING]]
        triples = np.hstack([vectors[:-2], vectors[1:-1], vectors[2:]])
        strongest = (triples @ layers["phrases.weight"].T + layers["phrases.bias"]).max(axis=0).clip(0)
        hidden = (layers["hidden.weight"] @ strongest + layers["hidden.bias"]).clip(0)
        return float((layers["verdict.weight"] @ hidden + layers["verdict.bias"])[0])
