"""Every Japanese character ends in a sentence, a named region or an error."""

import io
import json
import random
from itertools import count

import pytest

from nrlib.parsing.documents.ledger import settle
from nrlib.parsing.documents.pieces import Reading, Source
from nrlib.parsing.documents.sources import DocumentError, read_sentences
from nrlib.parsing.japanese import JAPANESE

# In these, each @ becomes a kanji that the document has nowhere else.
PARAGRAPHS = {
    "latex": {
        "prose": [
            *(r"@\textbf{@}$x_{@}$@。", r"\section{@}", r"@\footnote{@}@", r"\verb|%$|@", r"\url{a%b}@", r"\own{@}@"),
            *(r"\begin{thm}[@]@\end{thm}", r"\begin{tabular}{cc}@&@\\@\end{tabular}", r"\item[@]@", r"@\[@\]@"),
        ],
        "code": ["\\begin{verbatim}\n$ @ % {\n\\end{verbatim}"],
        "comment": ["% @ $ {", r"\iffalse @\fi"],
        "preamble": [r"\newcommand{\unused}{@}"],
        "picture": [r"\begin{tikzpicture}\node{@ $};\end{tikzpicture}"],
        "hidden": [r"\label{@}", r"\index{@}"],
        "damaged": [r"\label{@", "$@", r"\[@", r"\begin{align}@", r"\begin{verbatim}@", r"\textbf{@", r"\item[@"],
    },
    "markdown": {
        "prose": [
            *("**@**$a*@$[@](a)`@`。", "# @", "> @", "- @\n- @", "|@|@|\n|-|-|\n|$|x|$@|@|", ":::message\n@\n:::"),
            *("@^[@]", "$$\nx\n\ny\n$$@", '!!! note "@"\n    @', "```{note}\n@\n```", "<div>@</div>"),
        ],
        "code": ["```sh\n$ @\n```"],
        "comment": ["<!-- @ -->"],
        "picture": ["![@](a.png)"],
        "hidden": ["<span hidden>@</span>"],
        "damaged": ["$$@", "<!-- @", "~~~\n@", "**@", "[@](", "`@", "\\[ @"],
    },
    "html": {
        "prose": ["<p>@<b>@</b>。", "<h2>@</h2>", "<ul><li>@<li>@</ul>", "<p>$a<b$@", "<table><td>@<td>@</table>"],
        "code": ["<pre>$ @</pre>", "<script>a<b;'@'</script>"],
        "comment": ["<!-- @ -->"],
        "picture": ["<img alt=@>", "<svg><text>@</text></svg>"],
        "hidden": ["<div hidden>@</div>", "<a title=@></a>"],
        "front matter": ["<title>@</title>"],
        "damaged": ["<p><b>@", "<p><!-- @", '<p><a href="x>@', "<p>$@", "<p>a<b @", "<p></div>@"],
    },
}
SCRAPS = [
    *(r"\begin{@}", r"\end{@}", r"\@"),
    *"@@@@@@。$\\{}[]()<>&%#*_`|~^!:\"',;- \n\t",
    *(
        "\n\n",
        "$$",
        "```",
        ":::",
        "<!--",
        "-->",
        "<p>",
        "</p>",
        "<math>",
        "</math>",
        "<td>",
        "<sup>",
        "</sup>",
        "---\n",
    ),
    *(r"\begin{tabular}", r"\end{tabular}", r"\begin{document}", r"\verb", r"\def\a", r"\a", r"\item", r"\footnote"),
    *(
        r"\[",
        r"\]",
        r"\label",
        r"\iffalse",
        r"\fi",
        "![",
        "](",
        "^[",
        "[^",
        "]:",
        "!!! ",
        "    ",
        "<table>",
        "</table>",
    ),
]


def with_new_kanji(template, numbers):
    return "".join(chr(next(numbers)) if character == "@" else character for character in template)


def outcome(text, markup):
    """What became of each Japanese character, as the sentences, regions and errors tell it."""
    fates, regions, faults = {}, [], ()
    try:
        for sentence, place in read_sentences(io.StringIO(text), "a", markup, regions.append):
            assert 0 <= place.start < place.end <= len(text)
            assert place.line == text.count("\n", 0, place.start) + 1
            fates |= dict.fromkeys(JAPANESE.findall(sentence), "prose")
    except DocumentError as error:
        faults = error.faults
    for region in regions:
        for character in JAPANESE.findall(text[region.place.start : region.place.end]):
            fates.setdefault(character, region.reason)
    for number, line in enumerate(text.split("\n"), 1):
        if any(f"line {number}:" in fault for fault in faults):
            fates = dict.fromkeys(JAPANESE.findall(line), "error") | fates
    return fates


@pytest.mark.parametrize("markup", PARAGRAPHS)
def test_each_character_has_the_right_fate_and_damage_costs_only_its_paragraph(markup):
    for seed in range(150):
        chance, numbers = random.Random(seed), count(0x4E00)
        whole = [(fate, text) for fate, texts in PARAGRAPHS[markup].items() if fate != "damaged" for text in texts]
        chosen = chance.choices(whole, k=12)
        chosen.insert(chance.randrange(13), ("damaged", chance.choice(PARAGRAPHS[markup]["damaged"])))
        paragraphs = [(fate, with_new_kanji(template, numbers)) for fate, template in chosen]
        text = "\n\n".join(paragraph for _, paragraph in paragraphs)
        fates = outcome(text, markup)
        for fate, paragraph in paragraphs:
            allowed = {"prose", "error"} if fate == "damaged" else {fate}
            assert {fates.get(character) for character in JAPANESE.findall(paragraph)} <= allowed, (paragraph, text)


@pytest.mark.parametrize("markup", ["text", "latex", "markdown", "html", "csv", "ipynb"])
def test_no_character_vanishes_from_any_jumble_of_markup(markup):
    for seed in range(400):
        text = with_new_kanji("".join(random.Random(seed).choices(SCRAPS, k=40)), count(0x4E00))
        if markup == "ipynb":
            text = json.dumps({"cells": [{"cell_type": "markdown", "source": text}]}, ensure_ascii=False)
        assert set(outcome(text, markup)) == set(JAPANESE.findall(text)), text


def test_a_reader_gets_no_credit_for_text_that_it_did_not_keep():
    source, reading = Source("a", "和と\n積 % 注"), Reading()
    reading.sources.append(source)
    reading.add("和と", source, 0, 4)
    reading.leave_out("comment", source, 5, 8)
    regions, faults = settle(reading)
    assert list(map(str, regions)) == ["a, line 2: comment, 1 Japanese character"]
    assert [(fault.place.line, fault.place.start) for fault in faults] == [(2, 3)]
