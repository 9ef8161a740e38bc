"""The structures of math text that the paper's section 4 names, and the errors that parsers make in them."""

import re
from collections.abc import Sequence

import pandas as pd

from nrlib.parsing.metrics import check_aligned
from nrlib.parsing.morphemes import NOUN, SUFFIX
from nrlib.parsing.trees import Bunsetsu, Sentence

APPOSITION, COORDINATION, PARTIAL = "apposition", "coordination", "partial coordination"
ASSUMPTION, CONDITION, IMPERATIVE = "AはBとする", "condition before an imperative", "imperative with no subject"
OTHER = "other"

_IMPERATIVE = re.compile(
    r"(?:せよ|[えけげてべめれ]よ|示せ|表せ|記せ|直せ|解け|描け|[かひ]け|書け|選べ|作れ|なさい|ください|下さい)$"
)
_CONDITION = re.compile(r"(?:とき|時|場合)(?:には?|は)?$|(?:ならば?|[すあえれ]れば|対して?|ついて)$")
_ASSUME = re.compile(r"(?:する|し(?:て|た|ます|よう)?|すれば|すると|せよ)$")


def structure(sentence: Sentence, index: int) -> str:
    """The structure that a bunsetsu's arc belongs to. Nouns count as formulas do, so that any treebank has them."""
    bunsetsu = sentence.bunsetsu
    dependent, head = bunsetsu[index], bunsetsu[bunsetsu[index].head]
    conjunct_of_partial = dependent.label == "P" and any(b.label == "I" and b.head == index for b in bunsetsu)
    fits = {
        PARTIAL: dependent.label == "I" or conjunct_of_partial,
        APPOSITION: dependent.label == "A",
        COORDINATION: dependent.label == "P" and _is_nominal(dependent),
        ASSUMPTION: _bare(dependent).endswith("は") and _bare(head).endswith("と") and _assumes(bunsetsu[head.head]),
        CONDITION: _CONDITION.search(_bare(dependent)) and _commands(bunsetsu[-1]) and not _commands(head),
    }
    return next((name for name, fit in fits.items() if fit), OTHER)


def error_type(gold: Sentence, index: int, predicted: int) -> str:
    """The row of the paper's Tables 4 and 6 for giving a bunsetsu the wrong head `predicted`."""
    dependent, wrong = gold.bunsetsu[index], gold.bunsetsu[predicted]
    name, right = structure(gold, index), gold.bunsetsu[dependent.head]
    subject_like = _bare(dependent).endswith("が") or _is_bare_noun(dependent)
    if name not in (PARTIAL, CONDITION) and subject_like and _commands(wrong):
        return IMPERATIVE
    shown = {
        PARTIAL: True,
        APPOSITION: right.has_formula,
        COORDINATION: dependent.has_formula and right.has_formula,
        ASSUMPTION: predicted == right.head,
        CONDITION: _commands(wrong),
    }
    return name if shown.get(name) else OTHER


def compare_arcs(gold: Sequence[Sentence], before: Sequence[Sentence], after: Sequence[Sentence]) -> pd.DataFrame:
    """One row a gold arc: its `structure`, its `change` between two parsers, and the `error` type of a wrong one."""
    check_aligned(gold, before)
    check_aligned(gold, after)
    changes = {(True, True): "right", (False, True): "mended", (True, False): "introduced", (False, False): "wrong"}
    rows = []
    for number, (tree, first, second) in enumerate(zip(gold, before, after, strict=True)):
        lengths = {index: len(items) for items in noun_lists(tree) for index in items[:-1]}
        for index, (head, old, new) in enumerate(zip(tree.heads[:-1], first.heads, second.heads, strict=False)):
            error = None if old == new == head else error_type(tree, index, new if old == head else old)
            change = changes[old == head, new == head]
            rows.append((number, index, structure(tree, index), lengths.get(index, 0), change, error))
    return pd.DataFrame(rows, columns=["sentence", "bunsetsu", "structure", "list_length", "change", "error"])


def noun_lists(sentence: Sentence) -> list[list[int]]:
    """The items of each list of nouns that only commas separate, as in the paper's Table 7."""
    ending_at: dict[int, list[int]] = {}
    for index, bunsetsu in enumerate(sentence.bunsetsu):
        if bunsetsu.label == "P" and _is_bare_noun(bunsetsu) and bunsetsu.text.rstrip().endswith((",", "、", "，")):
            ending_at[bunsetsu.head] = [*ending_at.pop(index, [index]), bunsetsu.head]
    return list(ending_at.values())


def _bare(bunsetsu: Bunsetsu) -> str:
    """Its text, without the punctuation at its end."""
    return "".join(morpheme.text for morpheme in bunsetsu.morphemes[: bunsetsu.form_word + 1])


def _is_bare_noun(bunsetsu: Bunsetsu) -> bool:
    return bunsetsu.morphemes[bunsetsu.form_word].pos in (NOUN, SUFFIX) and _is_nominal(bunsetsu)


def _is_nominal(bunsetsu: Bunsetsu) -> bool:
    return bunsetsu.morphemes[bunsetsu.content_word].pos == NOUN


def _commands(bunsetsu: Bunsetsu) -> bool:
    return bool(_IMPERATIVE.search(_bare(bunsetsu)))


def _assumes(bunsetsu: Bunsetsu) -> bool:
    return bool(_ASSUME.match(_bare(bunsetsu)))
