"""A tree of bunsetsu as a tree of words, in the manner of Universal Dependencies (UD) for Japanese.

Each bunsetsu has one head word. Its other words depend on that word, and it depends on the head word of the
bunsetsu's head. So the arcs are the parser's, while the relations come from rules about tags and particles.
"""

from collections.abc import Sequence
from typing import NamedTuple

from nrlib.parsing.trees import ROOT, Sentence
from nrlib.parsing.words import Word

_FUNCTION_WORDS = ("ADP", "AUX", "PART", "SCONJ")
_PREDICATES = ("VERB", "ADJ")
_MARKS = ("PUNCT", "SYM")
_OPENING_BRACKETS, _CLOSING_BRACKETS = "(（[［【〔", ")）]］】〕"
_RELATION_OF_LABEL = {"P": "conj", "A": "appos"}
_RELATION_OF_MODIFIER = {"DET": "det", "CCONJ": "cc", "ADV": "advmod", "INTJ": "discourse", "PUNCT": "punct"}
_RELATION_OF_PARTICLE = {"が": "nsubj", "は": "nsubj", "も": "nsubj", "を": "obj"}
_RELATION_WITHIN = {"PUNCT": "punct", "ADP": "case", "SCONJ": "mark", "PART": "mark", "AUX": "aux", "CCONJ": "cc"}


class Dependency(NamedTuple):
    """One word's arc."""

    word: Word
    head: int  # the index of another word, or -1 for the root
    relation: str
    position_type: str  # UD Japanese's BunsetuPositionType: ROOT, SEM_HEAD, SYN_HEAD, FUNC or CONT


class _Phrase:
    """One bunsetsu's words, of which the first is the sentence's word number `offset`."""

    def __init__(self, words: list[Word], offset: int) -> None:
        self.words = words
        self.head = _head_word(words)
        self.head_in_sentence = offset + self.head
        self.upos = words[self.head].upos
        function_words = [word for word in words[self.head + 1 :] if word.upos in _FUNCTION_WORDS]
        self.is_clause = self.upos in _PREDICATES or any(word.upos == "AUX" for word in function_words)
        # The function word that shows the bunsetsu's role: the last, but the に of には.
        markers = [word for word in function_words if word.subclass != "副助詞"] or function_words
        self.syntactic_head = markers[-1] if markers else None


def word_dependencies(sentence: Sentence) -> list[Dependency]:
    """The arc of each word of a valid tree. A bunsetsu with no word, which is all spaces, counts as one symbol."""
    phrases = _phrases(sentence)
    dependencies = []
    for bunsetsu, phrase in zip(sentence.bunsetsu, phrases, strict=True):
        for index, word in enumerate(phrase.words):
            if index != phrase.head:
                relation = _inner_relation(phrase, index)
                dependencies.append(Dependency(word, phrase.head_in_sentence, relation, _position_type(phrase, index)))
            elif bunsetsu.head == ROOT:
                dependencies.append(Dependency(word, ROOT, "root", "ROOT"))
            else:
                governor = phrases[bunsetsu.head]
                relation = _RELATION_OF_LABEL.get(bunsetsu.label) or _outer_relation(phrase, governor)
                dependencies.append(Dependency(word, governor.head_in_sentence, relation, "SEM_HEAD"))
    return dependencies


def _phrases(sentence: Sentence) -> list[_Phrase]:
    words_in: list[list[Word]] = [[] for _ in sentence.bunsetsu]
    for word in sentence.words:
        words_in[word.bunsetsu].append(word)
    phrases = []
    start = offset = 0
    for index, bunsetsu in enumerate(sentence.bunsetsu):
        end = start + len(bunsetsu.text)
        words = words_in[index] or [Word(bunsetsu.text, start, end, bunsetsu.text, "特殊", "空白", "SYM", False, index)]
        phrases.append(_Phrase(words, offset))
        start, offset = end, offset + len(words)
    return phrases


def _head_word(words: Sequence[Word]) -> int:
    """The last content word outside brackets. In a chain such as 示せばよい it is the first predicate."""
    head = None
    depth = 0
    for index, word in enumerate(words):
        if word.upos in _MARKS:
            depth += (word.text in _OPENING_BRACKETS) - (word.text in _CLOSING_BRACKETS)
        elif word.upos in _FUNCTION_WORDS:
            if head is not None and (word.upos == "AUX" or words[head].upos in _PREDICATES):
                break
        elif head is None or depth <= 0:
            if head is not None and words[head].upos == "VERB" and word.upos == "ADJ":
                break
            head = index
    if head is None:
        return next((index for index, word in enumerate(words) if word.upos != "PUNCT"), 0)
    return head


def _position_type(phrase: _Phrase, index: int) -> str:
    word = phrase.words[index]
    if word is phrase.syntactic_head:
        return "SYN_HEAD"
    return "FUNC" if index > phrase.head and word.upos in _FUNCTION_WORDS else "CONT"


def _inner_relation(phrase: _Phrase, index: int) -> str:
    """Of a word to the head word of its own bunsetsu."""
    word = phrase.words[index]
    if word.pos == "判定詞" and phrase.upos not in _PREDICATES:
        return "cop"
    if word.upos in _RELATION_WITHIN:
        return _RELATION_WITHIN[word.upos]
    if index < phrase.head:
        return "nummod" if word.upos == "NUM" else "compound"
    return "aux" if word.upos in _PREDICATES else "dep"


def _outer_relation(phrase: _Phrase, governor: _Phrase) -> str:
    """Of one bunsetsu's head word to another's."""
    marker = phrase.syntactic_head
    particle = marker.text if marker and marker.upos != "AUX" else ""
    modifies_a_noun = governor.upos not in (*_PREDICATES, "ADV")
    if phrase.upos in _RELATION_OF_MODIFIER and not phrase.is_clause:
        return _RELATION_OF_MODIFIER[phrase.upos]
    if phrase.is_clause:
        ends_in_comma = phrase.words[-1].text in ("、", "，", ",")
        if modifies_a_noun and not (governor.is_clause and (particle or ends_in_comma)):
            return "acl"
        is_quoted = particle in ("か", "を") or (particle == "と" and not ends_in_comma)  # with a comma, と is "when"
        return "ccomp" if is_quoted else "advcl"
    if modifies_a_noun and (particle == "の" or not governor.is_clause):
        return "nmod"
    return _RELATION_OF_PARTICLE.get(particle, "obl")
