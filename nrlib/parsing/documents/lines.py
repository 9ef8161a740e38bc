"""Which line breaks end a sentence: those around headings and bullets, and not those of wrapped prose.

The text here has its formulas masked, as `sentences` passes it.
"""

import re
from itertools import pairwise

from nrlib.parsing.documents.pieces import HARD_BREAK, SOFT_BREAK
from nrlib.parsing.japanese import CONTINUATION, HIRAGANA, JAPANESE, KANJI, KATAKANA

INLINE, DISPLAY = "\ufdd0", "\ufdd1"  # stand in for each of a formula's characters, so that offsets are kept

_LINE = re.compile(r"(?P<text>[^\n\v\f]*+)(?P<breaks>[\n\v\f](?:[^\S\n\v\f]*+[\n\v\f])*+|$)")
_NUMBER = r"[\d一二三四五六七八九十]+(?:[.．-]\d+)*"
_NO_REFERENCE = rf"(?!{CONTINUATION.pattern}|\s*[，、,~〜～]|式|[(（]\d[)）]|[①-⑳])"  # not "(1)より" or "①，②から"
BULLET = re.compile(
    rf"""\s*(?:
    [・･•●○◯◎■□◆◇▲△▼▽▶★☆※](?![・･A-ZＡ-Ｚ])
    | (?: [-*+|][ ] | [＊－][ 　]?(?=[^\d\s]) | \(@[a-z]*\) | \#\.[ ] ) (?=.*{JAPANESE.pattern})
    | (?: [(（\[](?:\d{{1,2}}|[a-zA-Zａ-ｚ]|[ivx]+|[ア-オイロハニ])[)）\]] | [①-⑳]
        | \d{{1,2}}[)）] | \d{{1,2}}[.．](?!\d) | [Ⅰ-ⅻ][.．　 ] | [一二三四五六七八九十]、
        | [a-hａ-ｈア-コ][)）] | [a-hQA]\.[ ] | [ａ-ｈＱＡ][.．] | [ア-コ][.．　]
      ){_NO_REFERENCE}
    )""",
    re.VERBOSE,
)
_HEADING = re.compile(
    rf"""\s*(?:
    (?: 第{_NUMBER}[章節問部回講話]
        | (?:問題?|例題?|練習|演習|定理|定義|補題|命題|系|§|Step|STEP|ステップ|手順)[ ]?{_NUMBER}
        | (?:注意?|例|補足|参考|ヒント)(?=[:：]) | (?:定理|定義|補題|命題)(?=[(（][^()（）]*[)）]\s*$)
        | \d+(?:\.\d+)+\.?(?=[ 　][^\s\x00-\x7f]) )
      (?=[\s.．:：(（]|$){_NO_REFERENCE}
    | 【[^】]*】{_NO_REFERENCE} | \#+[ ]
    )""",
    re.VERBOSE,
)
_WHOLE_HEADING = re.compile(
    r"はじめに|おわりに|終わりに|さいごに|最後に|まとめ|(?:解答?|別解|証明|問題|例題?|解説|方針)[:：]?|【[^】]*】|[^、，,をがは]{1,20}とは[?？]"
)
_RULE = re.compile(r"\s*(?:[-=_*~＝＿─━―－＊][ ]?){4,}\s*")  # under a heading, or between sections
_ENGLISH_HEADING = re.compile(r"[A-Z][a-z]{2,}[A-Za-z\d .:]*")
_FINAL_VERB = re.compile(
    r"(?:[めえせべ]よ|示せ|解け|[書描]け|なさい|ください|[でま]すか?|ました|ません|でしょうか?|のか)$"
)
_UNFINISHED = re.compile(
    r"(?:[、，,・(（「『=＝+＋がをにへとでのはもやてばしりきずな]|から|ため|また|なお|まず|および|及び|かつ|場合|[のるた]時|一方|^今|すなわち|ところ)$"
)
_FINISHED = re.compile(r"[。｡．.！!？?][)）」』]*$")
_CLOSING = re.compile(rf"\s*[、，,。．.)）」』ー{DISPLAY}]|[ねよ][。．]")
_OPENING_WORD = re.compile(r"\s*(?:次[のに]|以下|この|ここ[でに]|まず|本[章節稿]|今回)")
_CLAUSE = re.compile("[はをが、，,。．]")
_MODIFIED_NOUN = re.compile(
    f"(?![{HIRAGANA}])[^は、，,。．]*[うくぐすつぶむるたい][{KANJI}{KATAKANA}ー]{{2,}}"
)  # as 微分を学ぶ理由
_NOUN_PHRASE = re.compile(f"(?:[^{HIRAGANA}]|(?<=[^{HIRAGANA}])[のとや])+")
_NOUN_IN_KANA = re.compile("(?:流れ|違い|仕組み|しくみ|ねらい|問い|扱い|のまとめ|の答え)$")
_TOPIC = re.compile(f"([^{HIRAGANA}]{{2,}})(?:について|とは)")
_WHOLE_WORD = re.compile(rf"\s*[{KANJI}{KATAKANA}\d]{{2}}")
_NARROWEST = 18  # characters; nobody wraps prose at fewer
_LONGEST_HEADING = 40


def line_ends(paragraph: str) -> set[int]:
    """The offsets of those line breaks that end a sentence."""
    lines = [line for line in _LINE.finditer(paragraph) if line["text"].strip()]
    width = max((len(line["text"]) for line in lines), default=0)
    ends = set()
    starts_sentence = True
    for line, following in pairwise(lines):
        text = line["text"].strip()
        if _ends_here(text, line["breaks"], following["text"], starts_sentence, width):
            ends.add(line.end("text"))
        starts_sentence = line.end("text") in ends or bool(_FINISHED.search(text[-10:]))
    return ends


def _ends_here(line: str, breaks: str, following: str, starts_sentence: bool, width: int) -> bool:
    """Whether a sentence ends with `line`, in a paragraph whose longest line has `width` characters."""
    is_soft = not breaks.strip(SOFT_BREAK + " ")
    if is_soft:
        return False
    if BULLET.match(following) or _HEADING.match(following) or _RULE.fullmatch(line) or _RULE.fullmatch(following):
        return True
    if CONTINUATION.match(following) or _CLOSING.match(following):
        return False
    if starts_sentence and (_WHOLE_HEADING.fullmatch(line) or _announces(line, following)):
        return True
    if starts_sentence and HARD_BREAK in breaks and _ENGLISH_HEADING.fullmatch(line):
        return True
    if _FINAL_VERB.search(line[-10:]) and (len(line) < 0.75 * width or not re.match(f"[{HIRAGANA}]", following)):
        return True
    if _UNFINISHED.search(line[-10:]):
        return False
    if _WHOLE_HEADING.fullmatch(following.strip()) and re.match(f"[{HIRAGANA}]", line[-1]):
        return True

    is_marked = starts_sentence and bool(BULLET.match(line) or _HEADING.match(line))
    if is_marked and JAPANESE.search(line):
        is_wrapped = len(line) >= max(_NARROWEST, 0.85 * width) or following[0].isspace()
        return HARD_BREAK in breaks or not is_wrapped
    if following.lstrip().startswith(INLINE) or line.endswith((INLINE, DISPLAY)) or not JAPANESE.search(line):
        return False
    return HARD_BREAK in breaks or (starts_sentence and _is_heading(line, following, width))


def _announces(line: str, following: str) -> bool:
    """Whether a line such as 平方完成について names the word with which the next begins."""
    topic = _TOPIC.fullmatch(line)
    return topic is not None and following.lstrip().startswith(topic[1])


def _is_heading(line: str, following: str, width: int) -> bool:
    """A heading without a mark is a short line that is no clause."""
    if len(line) > _LONGEST_HEADING:
        return False
    if _OPENING_WORD.match(following):
        return True
    if re.match(f"[{HIRAGANA}]", line[-1]) and not _NOUN_IN_KANA.search(line):
        return False
    if _CLAUSE.search(line):
        return len(line) < 0.5 * width and bool(_MODIFIED_NOUN.fullmatch(line))
    if len(line) < 0.75 * width:
        return True
    return width < _NARROWEST and bool(_NOUN_PHRASE.fullmatch(line) and _WHOLE_WORD.match(following))
