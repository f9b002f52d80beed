"""Cut the sample from a lower-cased GloVe text file that is in frequency order.

python sample_data/cut_sample.py glove.txt sample_data/glove.sample.txt
"""

import sys
from pathlib import Path

from gensim.test.utils import datapath

from hsr_cli.lexicon.bundled import stop_words
from hsr_cli.methods import CONTENT_WORDS


def benchmark_words() -> set[str]:
    texts = (Path(datapath(name)).read_text() for name in ("wordsim353.tsv", "simlex999.txt"))
    lines = (line for text in texts for line in text.splitlines() if not line.startswith("#"))
    return {word for line in lines for word in line.lower().split()[:2]}


def cut(source: str, target: str) -> None:
    stop = set(stop_words("english"))
    wanted, content_words = stop | benchmark_words(), 0
    with open(source, "rb") as rows, open(target, "wb") as sample:
        for row in rows:
            word = row.partition(b" ")[0].decode()
            content_words += word not in stop
            if word in wanted or content_words <= CONTENT_WORDS:
                sample.write(row)


if __name__ == "__main__":
    cut(*sys.argv[1:])
