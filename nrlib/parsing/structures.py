"""The structures of math text that the paper's section 4 names, and the errors that parsers make in them."""

import re
from collections.abc import Sequence

import pandas as pd

from nrlib.parsing.metrics import check_aligned
from nrlib.parsing.morphemes import NOUN, SUFFIX
from nrlib.parsing.trees import Bunsetsu, Sentence

APPOSITION = "apposition"  # 定数 $a$: "the constant a"
COORDINATION = "coordination"  # $a$，$b$: "a and b"
PARTIAL = "partial coordination"  # 父は山、母は海が好きだ: two clauses that share one predicate
ASSUMPTION = "AはBとする"  # "let A be B"
CONDITION = "condition before an imperative"  # このとき，…を示せ: "in this case, show that …"
IMPERATIVE = "imperative with no subject"  # a kind of error only: a noun is made the subject of a command
OTHER = "other"

_IMPERATIVE_ENDING = re.compile(
    r"(?:せよ|[えけげてべめれ]よ|示せ|表せ|記せ|直せ|解け|描け|[かひ]け|書け|選べ|作れ|なさい|ください|下さい)$"
)
_CONDITION_ENDING = re.compile(r"(?:とき|時|場合)(?:には?|は)?$|(?:ならば?|[すあえれ]れば|対して?|ついて)$")
_FORM_OF_SURU = re.compile(r"(?:する|し(?:て|た|ます|よう)?|すれば|すると|せよ)$")
# By whether the first parser is right, and whether the second is.
_CHANGES = {(True, True): "right", (False, True): "mended", (True, False): "introduced", (False, False): "wrong"}


def structure(sentence: Sentence, index: int) -> str:
    """The structure that an arc belongs to. Nouns count as formulas do, so that any treebank has these structures.

    Args:
        sentence: A gold tree, with its labels.
        index: The arc's dependent.

    Returns:
        The first that fits of "partial coordination", "apposition", "coordination", "AはBとする" (let A be B),
        "condition before an imperative" and "other".
    """
    dependent = sentence.bunsetsu[index]
    head = sentence.bunsetsu[dependent.head]
    if _is_in_partial_coordination(sentence, index):
        return PARTIAL
    if dependent.label == "A":
        return APPOSITION
    if dependent.label == "P" and _is_nominal(dependent):
        return COORDINATION
    if _is_assumption(dependent, head, verb=sentence.bunsetsu[head.head]):
        return ASSUMPTION
    if _is_condition(dependent) and _is_imperative(sentence.bunsetsu[-1]) and not _is_imperative(head):
        return CONDITION
    return OTHER


def error_type(gold: Sentence, index: int, predicted: int) -> str:
    """The row of the paper's Tables 4 and 6 for giving the bunsetsu at `index` the wrong head `predicted`."""
    dependent = gold.bunsetsu[index]
    right_head, wrong_head = gold.bunsetsu[dependent.head], gold.bunsetsu[predicted]
    name = structure(gold, index)
    could_be_subject = _without_punctuation(dependent).endswith("が") or _is_bare_noun(dependent)
    if name not in (PARTIAL, CONDITION) and could_be_subject and _is_imperative(wrong_head):
        return IMPERATIVE
    fits_the_papers_row = {
        PARTIAL: True,
        APPOSITION: right_head.has_formula,
        COORDINATION: dependent.has_formula and right_head.has_formula,
        ASSUMPTION: predicted == right_head.head,
        CONDITION: _is_imperative(wrong_head),
    }
    return name if fits_the_papers_row.get(name) else OTHER


def compare_arcs(gold: Sequence[Sentence], before: Sequence[Sentence], after: Sequence[Sentence]) -> pd.DataFrame:
    """Which arcs a second parser mends and which it breaks, as in the paper's Tables 4 to 7.

    Args:
        gold: The right trees.
        before: The first parser's trees, with the same sentences and bunsetsu in the same order.
        after: The second parser's.

    Returns:
        One row for each gold arc, with these columns:
        `sentence` and `bunsetsu`, the indices of its dependent;
        `structure`, as the function of that name gives it;
        `list_length`, the number of items if it joins two of a noun list, and otherwise 0;
        `change`: "right" in both parses, "mended", "introduced", or "wrong" in both;
        `error`, the paper's type of the first wrong head, and missing if both are right.
    """
    check_aligned(gold, before)
    check_aligned(gold, after)
    rows = []
    for number, (tree, first, second) in enumerate(zip(gold, before, after, strict=True)):
        list_lengths = {index: len(items) for items in noun_lists(tree) for index in items[:-1]}
        for index, head in enumerate(tree.heads[:-1]):
            old, new = first.bunsetsu[index].head, second.bunsetsu[index].head
            wrong_heads = [predicted for predicted in (old, new) if predicted != head]
            error = error_type(tree, index, wrong_heads[0]) if wrong_heads else None
            change = _CHANGES[old == head, new == head]
            rows.append((number, index, structure(tree, index), list_lengths.get(index, 0), change, error))
    return pd.DataFrame(rows, columns=["sentence", "bunsetsu", "structure", "list_length", "change", "error"])


def noun_lists(sentence: Sentence) -> list[list[int]]:
    """The lists of nouns that only commas separate, such as `$a$，$b$，$c$を`, as in the paper's Table 7.

    Args:
        sentence: A gold tree, with its labels.

    Returns:
        For each list, the indices of its items' bunsetsu.
    """
    lists_by_last_item: dict[int, list[int]] = {}
    for index, bunsetsu in enumerate(sentence.bunsetsu):
        ends_in_comma = bunsetsu.text.rstrip().endswith((",", "、", "，"))
        if bunsetsu.label == "P" and ends_in_comma and _is_bare_noun(bunsetsu):
            items = lists_by_last_item.pop(index, [index])
            lists_by_last_item[bunsetsu.head] = [*items, bunsetsu.head]
    return list(lists_by_last_item.values())


def _without_punctuation(bunsetsu: Bunsetsu) -> str:
    """Its text up to the punctuation at its end."""
    return "".join(morpheme.text for morpheme in bunsetsu.morphemes[: bunsetsu.form_word + 1])


def _is_nominal(bunsetsu: Bunsetsu) -> bool:
    return bunsetsu.morphemes[bunsetsu.content_word].pos == NOUN


def _is_bare_noun(bunsetsu: Bunsetsu) -> bool:
    """A noun with no particle after it."""
    return _is_nominal(bunsetsu) and bunsetsu.morphemes[bunsetsu.form_word].pos in (NOUN, SUFFIX)


def _is_imperative(bunsetsu: Bunsetsu) -> bool:
    return bool(_IMPERATIVE_ENDING.search(_without_punctuation(bunsetsu)))


def _is_condition(bunsetsu: Bunsetsu) -> bool:
    return bool(_CONDITION_ENDING.search(_without_punctuation(bunsetsu)))


def _is_assumption(topic: Bunsetsu, complement: Bunsetsu, verb: Bunsetsu) -> bool:
    """Whether the three read Aは, Bと and する."""
    return (
        _without_punctuation(topic).endswith("は")
        and _without_punctuation(complement).endswith("と")
        and bool(_FORM_OF_SURU.match(_without_punctuation(verb)))
    )


def _is_in_partial_coordination(sentence: Sentence, index: int) -> bool:
    """Whether it is labelled I, or is the conjunct on which such a bunsetsu depends."""
    label = sentence.bunsetsu[index].label
    heads_a_partial = any(other.label == "I" and other.head == index for other in sentence.bunsetsu)
    return label == "I" or (label == "P" and heads_a_partial)
