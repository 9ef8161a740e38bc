"""GiNZA as `nrlib parse --lines`: one sentence a line in, JSON Lines out. Runs in GiNZA's own environment."""

import json
import sys
from bisect import bisect_right
from itertools import pairwise

import ginza
import spacy


def tree(doc):
    spans = [span for sentence in doc.sents for span in ginza.bunsetu_spans(sentence)] or [doc[:]]
    first_words = [0, *(span.start for span in spans[1:])]
    cuts = [0, *(span.start_char for span in spans[1:]), len(doc.text)]
    last = len(spans) - 1
    parts = []
    for number, (span, (start, end)) in enumerate(zip(spans, pairwise(cuts), strict=True)):
        head = bisect_right(first_words, span.root.head.i) - 1
        if head <= number:  # a stray root joins the last bunsetsu
            head = last
        parts.append({"text": doc.text[start:end], "head": -1 if number == last else head, "label": "D"})
    return {"text": doc.text, "bunsetsu": parts}


if __name__ == "__main__":
    for doc in spacy.load("ja_ginza").pipe(line.rstrip("\n") for line in sys.stdin):
        print(json.dumps(tree(doc), ensure_ascii=False), flush=True)
