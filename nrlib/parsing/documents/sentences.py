"""Cutting prose with formulas into sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from nrlib.parsing.documents.lines import DISPLAY, INLINE, line_ends
from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.japanese import CONTINUATION, HIRAGANA, JAPANESE, KANJI, KATAKANA, LETTERS

_QUOTES = {"「": "」", "『": "』", "｢": "｣", "“": "”", "‘": "’", "〝": "〟", "《": "》", "〈": "〉"}
_QUOTES |= {'"': '"', "＂": "＂", "«": "»", "‹": "›", "﹁": "﹂", "﹃": "﹄"}
_OPENING_BRACKETS, _CLOSING_BRACKETS = "(（[［〔【", ")）]］〕】"  # any closes any, as in the interval (0, 1]
_LONGEST_PAIR = 300  # characters; brackets further apart, or marks that English uses too, may well be strays
_PAIRED = re.compile(f"[〞{re.escape(''.join([*_QUOTES, *_QUOTES.values(), _OPENING_BRACKETS, _CLOSING_BRACKETS]))}]")

_MARK = re.compile(
    rf"""
    (?P<stop> [。｡︒．.！!？?‼⁇⁈⁉]+ ) [)）」』｣”’〕】]*
    | (?P<ellipsis> (?<=[るたいすうねかだん]) (?:[…‥]++|・{{3,}}+) (?=[ ]*\n\s*[{LETTERS}]) )
    | (?P<display> {DISPLAY}+ )
    | (?P<opener> [{re.escape("".join(_QUOTES) + _OPENING_BRACKETS)}] )
    | (?P<line_break> [\n\v\f] )
    """,
    re.VERBOSE,
)
_GOES_ON = re.compile(rf"\s*[,.、。，．]|{CONTINUATION.pattern}")
_EQUATION_NUMBER = r"(?:\s*+[…‥・]++)?[ 　]*+(?:[(（][^()（）。．]{1,60}[)）]|[①-⑳])"
# Words that may open a sentence elsewhere, but take a formula before them as their noun.
_NEEDS_NOUN = (
    r"\s*(?:なので|だ(?:から|が|とすると)|です|ゆえ(?!に)|ながら|ごと|ぶん|以外|通り|個(?![々別])|等[がをにのはもでと])"
)
_AFTER_DISPLAY = re.compile(rf"\s*{DISPLAY}|(?:{_EQUATION_NUMBER})?(?:{_GOES_ON.pattern}|{_NEEDS_NOUN})")
_IN_CODE = re.compile(
    r"""[.!?]++[=/:_]                    # a != b, ./run
    | (?<=[\#<&|*/:=-]) [.!?]++ [!-~]    # #!python
    | (?<=[ -~][)\]]) [.!?]++ [a-z_]     # f().x
    | (?<=[!-~][ ]) \? [ ][!-~]          # a ? b : c""",
    re.VERBOSE,
)
_QUOTING = re.compile(r"\s*(?:[,、，とをがのには]|って|など|で(?:ある|す)|みたい)")  # as in 本当か？と問う
_FOLLOWING_WORD = re.compile(rf"\s+[(（「]?[{LETTERS}{INLINE}\d]")
_ENUMERATOR = re.compile(r"\s*(?:\d{1,2}(?:[.．]\d+)*|[A-Za-zＡ-Ｚａ-ｚア-コⅠ-ⅻ#]|[ivx]+|[IVX]+)")
_ABBREVIATION = re.compile(
    r"(?:(?<![A-Za-z])(?:figs?|eqs?|no|vol|pp?|cf|etc|vs|al|dr|mrs?|prof|ex|resp|def|thm|sec|ch|ver)|[a-z]\.[a-z])$",
    re.IGNORECASE,
)
_INITIAL = re.compile(rf"(?<![A-Za-z])[A-ZＡ-Ｚ][.．]\s*[{KATAKANA}A-ZＡ-Ｚ]")
_HIRAGANA = re.compile(f"[{HIRAGANA}]")
_LATIN = re.compile("[A-Za-z0-9Ａ-Ｚａ-ｚ０-９]")
_SPACE = re.compile(r"\s*")
# Jekyll writes formulas within a line between $$ too, as in $$n$$個.
_SAME_PHRASE = re.compile(f"[ ]?(?!次[にの]|以[上下]|従|但|故|今|一方|両辺|同様|証明)[{KANJI}{KATAKANA}]")
_LONE_FORMULA = re.compile(rf"\s*{INLINE}+\s*")


def split_sentences(paragraphs: Iterable[str]) -> Iterator[str]:
    """The sentences of consecutive paragraphs. Only white space is lost, and none ends in a formula or quotation."""
    for paragraph, masked in _through_displays(paragraphs):
        for start, end in pairwise([0, *_ends(masked), len(masked)]):
            if sentence := _unwrapped(paragraph[start:end]):
                yield sentence


def _unwrapped(sentence: str) -> str:
    """On one line. Only two ASCII words keep a space where the line was broken."""
    lines = [" ".join(line.split()) for line in re.split(r"[\n\v\f]", sentence) if line.strip()]
    joined = lines[:1]
    for line, following in pairwise(lines):
        joined.append(f" {following}" if line[-1].isascii() and following[0].isascii() else following)
    return "".join(joined)


def _masked(text: str) -> str:
    """The text with a stand-in for each character of a formula. A formula that is a paragraph counts as displayed."""
    parts, position = [], 0
    for start, end in formula_spans(text):
        opening = text[start : start + 200].partition(">")[0]
        is_displayed = opening.startswith(("$$", "\\[", "\\begin")) or 'display="block"' in opening
        if (
            opening.startswith("$$")
            and _SAME_PHRASE.match(text, end)
            and text[start : end - 2].rstrip()[-1] not in ".。．"
        ):
            is_displayed = False
        parts += [text[position:start], (DISPLAY if is_displayed else INLINE) * (end - start)]
        position = end
    masked = "".join([*parts, text[position:]])
    return masked.replace(INLINE, DISPLAY) if _LONE_FORMULA.fullmatch(masked) else masked


def _through_displays(paragraphs: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Paragraphs, plain and masked, joined where blank lines only set a formula apart in the middle of a sentence."""
    texts: list[str] = []
    masks: list[str] = []
    for paragraph in filter(str.strip, paragraphs):
        masked = _masked(paragraph)
        is_finished = bool(masks) and masks[-1].rstrip().endswith(("。", "．"))
        after_display = bool(masks) and masks[-1].rstrip().endswith(DISPLAY)
        goes_on = _AFTER_DISPLAY.match(masked) if after_display else masked.lstrip().startswith(DISPLAY)
        if is_finished or not goes_on:
            yield "\v".join(texts), "\v".join(masks)
            texts, masks = [], []
        texts.append(paragraph.rstrip())
        masks.append(masked[: len(texts[-1])])
    yield "\v".join(texts), "\v".join(masks)


def _ends(text: str) -> Iterator[int]:
    """The offsets at which sentences end in a masked paragraph."""
    closers, ending_lines = _closers(text), line_ends(text)
    start = position = _after_space(text, 0)
    while mark := _MARK.search(text, position):
        position = mark.end()
        if mark["stop"]:
            is_end = _is_stop(text, mark, start)
        elif mark["ellipsis"]:
            is_end = not _GOES_ON.match(text, position)
        elif mark["display"]:
            is_end = not _AFTER_DISPLAY.match(text, position)
        elif mark["line_break"]:
            is_end = mark.start() in ending_lines
        elif closer := closers.get(mark.start()):
            opens_sentence = mark.start() == start
            if opens_sentence and mark[0] in _OPENING_BRACKETS and not _GOES_ON.match(text, closer):
                continue  # whole sentences in brackets are cut like any others
            position = closer
            is_end = _ends_with_pair(text, mark.start(), closer, opens_sentence)
        else:
            is_end = False
        if is_end:
            yield position
            start = _after_space(text, position)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _closers(text: str) -> dict[int, int]:
    """For each quotation mark or bracket that is closed, the offset after its partner."""
    closers = {}
    waiting: dict[str, list[int]] = {closer: [] for closer in [*_QUOTES.values(), ")"]}
    for mark in _PAIRED.finditer(text):
        closer = ")" if mark[0] in _CLOSING_BRACKETS else mark[0].replace("〞", "〟")
        if waiting.get(closer):
            opener = waiting[closer].pop()
            if closer in "」』" or mark.end() - opener <= _LONGEST_PAIR:
                closers[opener] = mark.end()
        elif mark[0] in _OPENING_BRACKETS:
            waiting[")"].append(mark.start())
        elif mark[0] in _QUOTES:
            waiting[_QUOTES[mark[0]]].append(mark.start())
    return closers


def _ends_with_pair(text: str, opener: int, closer: int, opens_sentence: bool) -> bool:
    """Whether a quotation or parenthesis that ends in a stop also ends the sentence around it."""
    last = text[opener : closer - 1].rstrip()[-2:]
    has_stop = last[-1] in "。｡．" or (last[-1] == "." and bool(_HIRAGANA.match(last)))
    if not has_stop or _GOES_ON.match(text, closer) or text[closer : closer + 1] in _QUOTES:
        return False
    after_predicate = text[max(0, opener - 3) : opener].rstrip().endswith(tuple("るたいすうくむよせ"))
    return opens_sentence or text[opener] in _QUOTES or after_predicate


def _is_stop(text: str, mark: re.Match[str], start: int) -> bool:
    """Whether some stops end the sentence that began at `start`."""
    stops = mark["stop"]
    if set(stops) & set("。｡︒"):
        return True
    if stops.isascii() and _is_in_code(text, mark, start):
        return False
    if stops.strip(".．"):
        return _is_question_or_exclamation(text, mark)
    before = text[max(0, mark.start() - 1) : mark.start()]
    if len(stops) > 1:  # an ellipsis, which ends a sentence only between two words
        between_words = _HIRAGANA.match(before) and _FOLLOWING_WORD.match(text, mark.end())
        return bool(between_words) and not _GOES_ON.match(text, mark.end())
    return _is_period(text, mark, start)


def _is_in_code(text: str, mark: re.Match[str], start: int) -> bool:
    """Whether ASCII stops belong to inline code."""
    return mark.start() == start or bool(_IN_CODE.match(text, mark.start()))


def _is_question_or_exclamation(text: str, mark: re.Match[str]) -> bool:
    if _QUOTING.match(text, mark.end()) and _GOES_ON.match(text, mark.end()):
        return False
    before = text[max(0, mark.start() - 2) : mark.start()]
    if not _LATIN.match(before.rstrip(")）")[-1:]) and not before.endswith(INLINE):
        return True
    if mark["stop"] in "!！":  # a factorial, unless a new word follows
        return bool(_FOLLOWING_WORD.match(text, mark.end())) and before.isalpha()
    following = text[mark.end() : mark.end() + 2].strip()[:1]
    return mark["stop"] == "？" or not following.isascii()  # not in an address, or between English sentences


def _is_period(text: str, mark: re.Match[str], start: int) -> bool:
    """A period is also a decimal point, and marks numbers in a list, initials, abbreviations and file names."""
    position = mark.start()
    before, after = text[max(0, position - 1) : position], text[position + 1 : position + 3]
    if position - start < 12 and _ENUMERATOR.fullmatch(text, start, position):
        return False
    if not _LATIN.match(before):
        if mark["stop"] == "．":
            return True
        is_suffix = len(after) == 2 and after.isascii() and after.isalpha()  # ファイル.txt
        return not is_suffix and (not after[:1].isdigit() or bool(_HIRAGANA.match(before)) or before == INLINE)
    if before.isdigit() and after[:1].isdigit():
        return False
    if _INITIAL.match(text, position - 1) or _ABBREVIATION.search(text[max(0, position - 6) : position]):
        return False
    if mark["stop"] == "．":
        return not _LATIN.match(after)
    is_followed = _FOLLOWING_WORD.match(text, mark.end()) or JAPANESE.match(after)
    return bool(is_followed) and not _GOES_ON.match(text, mark.end())
