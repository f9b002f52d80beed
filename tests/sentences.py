"""A task on which any maker's own sentence vectors can be scored."""

from pathlib import Path

import numpy as np
from helpers import save
from references import unit
from scipy import stats

TEXTS = ["the man has a car", "she has money, he said.", "water and good food", "a big qqq house"]
TEXTS += ["war of the king", "love", "what time is it?", "a small dog and a cat"]


def pairs_task(encode, texts=TEXTS):
    """A file of pairs, and the score that these sentence vectors get on it."""
    pairs = [(a, b, float(len(a) % 5 + len(b) % 3)) for a in texts for b in texts if a < b]
    cosines = [np.prod(unit(encode([a, b])), axis=0).sum() for a, b, _ in pairs]
    path = save(Path("pairs"), "".join(f"{a}\t{b}\t{gold}\n" for a, b, gold in pairs))
    return path, stats.pearsonr(cosines, [gold for _, _, gold in pairs])[0]
