"""GiNZA as `nrlib parse --lines`: one sentence a line in, JSON Lines out. Runs in GiNZA's own environment."""

import json
import re
import sys
from bisect import bisect_right
from itertools import pairwise

import ginza
import spacy

FORMULA = re.compile(r"\$[^$]+\$")  # GiNZA would cut one apart, so it reads X instead


def tree(doc, text):
    spans = [span for sentence in doc.sents for span in ginza.bunsetu_spans(sentence)] or [doc[:]]
    starts, formulas = [0, *(span.start for span in spans[1:])], FORMULA.finditer(text)
    masked, shift, origin = {}, 0, []
    for match in formulas:
        masked[match.start() - shift] = len(match[0]) - 1
        shift += len(match[0]) - 1
    for index in range(len(doc.text) + 1):
        origin.append(origin[-1] + 1 + masked.get(index - 1, 0) if origin else 0)
    cuts = [0, *(origin[doc[start].idx] for start in starts[1:]), len(text)]
    parts = []
    for number, (span, (start, end)) in enumerate(zip(spans, pairwise(cuts), strict=True)):
        head = bisect_right(starts, span.root.head.i) - 1
        head = (
            -1 if number == len(spans) - 1 else head if head > number else len(spans) - 1
        )  # a stray root joins the last
        parts.append({"text": text[start:end], "head": head, "label": "D"})
    return {"text": text, "bunsetsu": parts}


if __name__ == "__main__":
    nlp, texts = spacy.load("ja_ginza"), sys.stdin.read().splitlines()
    for doc, text in zip(nlp.pipe(FORMULA.sub("X", text) for text in texts), texts, strict=True):
        print(json.dumps(tree(doc, text), ensure_ascii=False), flush=True)
