"""The document readers' speed, and how much Japanese they lose: python tests/benchmarks/documents.py [LIST.tsv]...

Each list has the columns of data/math_documents.tsv, and its documents are downloaded once. The exit status is 1 if
reading is not linear, or if over 0.1% of a list's Japanese is lost.

The count of losses does not use the readers' ledger. Each run of Japanese in a file must be found in a sentence whose
place covers it, or lie within a listed region. Since prose could hide in a region, the regions are counted too, along
with what in them looks like the end of a sentence outside a comment.
"""

import io
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from nrlib.parsing.corpora.math_text import listed_documents
from nrlib.parsing.documents.markups import markup_of
from nrlib.parsing.documents.sources import DocumentError, read_sentences
from nrlib.parsing.japanese import HIRAGANA, JAPANESE

SIZES = (35_000, 700_000)  # characters
REPEATED = {
    ("latex", "prose"): "関数$f(x)$は\\emph{連続}である。% 注\n値を求めよ。\n\n",
    ("latex", "one paragraph"): "関数$f(x)$は\\emph{連続}である。",
    ("latex", "unclosed"): "\\[ \\begin{align} \\label{a \\item[ \\iffalse \\begin{verbatim}\n\n文である。\n\n",
    ("markdown", "prose"): "関数$f(x)$は**連続**である。\n\n$$\nx\n$$\n\n- 値を[求めよ](a)。\n\n",
    ("markdown", "one paragraph"): "関数$f(x)$は**連続**である。\n",
    ("markdown", "unclosed"): "[ **a <b <!-- \\[ <sup> 文である。\n",
    ("html", "prose"): "<p>関数\\(f(x)\\)は<b>連続</b>である。</p>\n",
    ("html", "bare <"): "$a<b + c$ のとき x<y である。",
    ("html", "unclosed"): '<font><a href="x <!-- \\( 文である。',
    ("csv", "cells"): '1,"値を求めよ。",関数\n',
    ("text", "one line"): "関数$f(x)$は（「連続」）である。",
}
RUN = re.compile(f"{JAPANESE.pattern}+")
SENTENCE_END = re.compile(f"^[^%#/\n]*?[{HIRAGANA}][。．]", re.MULTILINE)


def read(text, markup):
    sentences, regions = [], []
    with suppress(DocumentError):
        for sentence in read_sentences(io.StringIO(text), "", markup, regions.append):
            sentences.append(sentence)
    return sentences, regions


def seconds(text, markup):
    started = time.process_time()
    read(text, markup)
    return time.process_time() - started


def is_linear():
    print(f"Processor seconds at {SIZES[0]:,} and {SIZES[1]:,} characters")
    worst = 0
    for (markup, kind), unit in REPEATED.items():
        read(unit, markup)  # imports the reader
        small, large = (seconds(unit * (size // len(unit)), markup) for size in SIZES)
        worst = max(worst, large / small)
        print(f"  {markup + ', ' + kind:26} {small:5.2f} {large:6.2f}")
    return worst < 2.5 * SIZES[1] / SIZES[0]


def fates(text, markup):
    """How many Japanese characters are in sentences, in each kind of region, and lost; and the regions' sentences."""
    sentences, regions = read(text, markup)
    covering = [""] * len(text)  # for each offset, the Japanese of the sentences whose places hold it
    for sentence, place in sentences:
        japanese = "".join(JAPANESE.findall(sentence))
        before = set(covering[place.start : place.end])
        covering[place.start : place.end] = [" ".join([*before, japanese])] * (place.end - place.start)
    reasons = ["lost"] * len(text)
    endings = Counter()
    for reason, place, _ in reversed(regions):
        reasons[place.start : place.end] = [reason] * (place.end - place.start)
        endings[reason] += len(SENTENCE_END.findall(text[place.start : place.end]))
    counts = Counter()
    for run in RUN.finditer(text):
        if run[0] in covering[run.start()]:
            counts["sentences"] += len(run[0])
        else:  # a run may be cut, as by the brace of a label
            counts.update(
                "sentences" if text[n] in covering[n] and reasons[n] == "lost" else reasons[n]
                for n in range(*run.span())
            )
    return counts, endings


def loses_little(table):
    counts, endings = Counter(), Counter()
    files = listed_documents(Path(table))
    for file in files:
        more_counts, more_endings = fates(file.read_text(encoding="utf-8-sig"), markup_of(file))
        counts.update(more_counts)
        endings.update(more_endings)
        if more_counts["lost"]:
            print(f"  {more_counts['lost']} lost in {file}")
    total = counts.total()
    print(f"{Path(table).name}: {len(files):,} documents, {total:,} Japanese characters, {counts['lost']:,} lost")
    for fate, number in counts.most_common():
        remark = f", with {endings[fate]} lines that end a sentence" if fate in endings else ""
        print(f"  {fate:14} {number:9,} {number / total:7.2%}{remark}")
    return counts["lost"] <= 0.001 * total


if __name__ == "__main__":
    sys.exit(not all([is_linear(), *map(loses_little, sys.argv[1:])]))
