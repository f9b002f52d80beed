"""Which order of a tokenizer's tokens is taken for that of frequency."""

import math

import numpy as np
from helpers import hsr
from model2vec import StaticModel
from tokenizers import Tokenizer, models, pre_tokenizers


def test_scores_that_follow_a_tokens_length_are_no_frequencies(sample):
    """model2vec 0.6 and 0.7 wrote such scores."""
    tokens = ["▁" + key.decode() for key in sample[0]]
    scores = [(token, math.log(len(token) / 3e5)) for token in tokens]
    tokenizer = Tokenizer(models.Unigram(scores, 0, False))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    StaticModel(sample[1], tokenizer).save_pretrained("in")
    hsr("denoise", "in", "-o", "out", "--method", "hsr-plus")
    rows = StaticModel.from_pretrained("out").embedding
    lengths = dict(zip(tokens, np.linalg.norm(rows, axis=1), strict=True))
    assert lengths["▁time"] < 0.75 * lengths["▁psychology"]
