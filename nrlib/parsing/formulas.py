"""Formulas: where they are in a sentence, and what they are made of."""

import re
from collections.abc import Iterator
from html import unescape

from nrlib.parsing.japanese import JAPANESE, LETTERS

MAX_FORMULA = 50_000  # characters; the search for a closing delimiter stops here
MATH_ENVIRONMENT = re.compile(
    r"(?:equation|eqnarray|x{0,2}align(?:at|ed|edat)?|flalign|gather(?:ed)?|multline|split|displaymath|math|array"
    r"|(?:sub)?numcases|[dr]?cases|[pbBvV]?matrix|empheq|dmath|dgroup|IEEEeqnarray|CD)\*?"
)
_OPENER = re.compile(r"\\[\\$(\[]|\$|\\begin\{|<math\b")
_ESCAPES = ("\\\\", "\\$")  # these open nothing
_DELIMITED = re.compile(
    r"""
    \$\$ (?P<display> (?:\\.|[^\\])+? ) \$\$
    | \$ (?P<inline> (?:
        \\(?:text[a-z]*|[mhf]box) \s* \{ [^{}$]*+ (?:\$[^$]++\$ [^{}$]*+)++ \}    # \text may hold other formulas
        | \\. | [^\\$]
      )++ ) \$
    | \\\( (?: \\[^()] | [^\\] | \\\( (?:\\[^()]|[^\\])*+ \\\) )++ \\\)           # so may this one's
    | \\\[ (?: \\[^\[\]] | [^\\] )++ \\\]
    | \\begin\{(?P<name>[a-zA-Z]+\*?)\} (?P<body> (?:(?!\\begin\{(?P=name)\}).)*? ) \\end\{(?P=name)\}
    | <math\b (?:(?!<math\b).)*? </math>
    """,
    re.VERBOSE | re.DOTALL,
)
_BRACED = re.compile(r"\{[^{}]*\}")
_SENTENCE_END = re.compile(rf"[{LETTERS}]。|[{LETTERS}][．！？]|[。．]\s*[{LETTERS}]")
_AMOUNT_THEN_SPACE = re.compile(r"\d[\d,.]*\s.*\s|\d[\d,.]*\s*[-~〜～、,/]\s*", re.DOTALL)

_MATHML_MARKUP = re.compile(r"<annotation.*</annotation>|<[^>]*>")
_DELIMITER = re.compile(r"\\(?:begin|end|label|tag)\{[^}]*\}|(?<!\\)\\[()\[\]]|(?<!\\)\$")
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S")
_LAYOUT = re.compile(r"[&~]|\\(?:[ ,;:!\\]|left|right|[bB]igg?[lr]?|q?quad|displaystyle|limits|nonumber|notag)")
_SYNONYMS = {
    r"\le": [r"\leq", r"\leqq"],
    r"\ge": [r"\geq", r"\geqq"],
    r"\ne": [r"\neq"],
    r"\frac": [r"\dfrac", r"\tfrac"],
    r"\dots": [r"\ldots", r"\cdots"],
    r"\to": [r"\rightarrow"],
    r"\mathbf": [r"\bm", r"\boldsymbol"],
    r"\epsilon": [r"\varepsilon"],
    r"\phi": [r"\varphi"],
}
_USUAL_NAME = {synonym: usual for usual, synonyms in _SYNONYMS.items() for synonym in synonyms}


def formula_spans(text: str) -> list[tuple[int, int]]:
    """Where each LaTeX or MathML formula starts and ends, delimiters included.

    An unclosed `$`, and the `$` of a price, are ordinary text.
    """
    return list(_spans(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while opener := _OPENER.search(text, position):
        position = opener.end()
        if opener[0] not in _ESCAPES and (end := formula_end(text, opener.start())):
            yield opener.start(), end
            position = end


def formula_end(text: str, start: int) -> int | None:
    """Where the formula that opens at `start` ends, or None if none opens there."""
    match = _DELIMITED.match(text, start, start + MAX_FORMULA)
    if not match:
        return None
    end = match.end()
    if match["inline"] and is_prose(match["inline"], before=text[start - 1 : start], after=text[end : end + 1]):
        return None
    if match["name"] and not MATH_ENVIRONMENT.fullmatch(match["name"]) and has_bare_japanese(match["body"]):
        return None
    return end


def is_prose(between: str, before: str, after: str) -> bool:
    """Whether the text between two dollar signs is prose, so that they are prices or one has lost its partner.

    `before` and `after` are the characters outside the two signs.
    """
    if between.isascii() or not JAPANESE.search(bare := _bare(between)):
        return after.isdigit() and bool(_AMOUNT_THEN_SPACE.fullmatch(between))  # $5 and $6, $5-$6
    closer_opens = after.isascii() and (after.isalnum() or after == "\\") and not between.rstrip()[-1].isascii()
    signs_follow_amounts = before.isdigit() and between[-1].isdigit()
    return closer_opens or signs_follow_amounts or bool(_SENTENCE_END.search(bare.rstrip("。． ")))


def has_bare_japanese(latex: str) -> bool:
    """Whether there is Japanese outside braces, as there seldom is in a formula."""
    return bool(JAPANESE.search(_bare(latex)))


def _bare(latex: str) -> str:
    """Without what stands in braces, where a formula may have words."""
    for _ in range(4):
        latex = _BRACED.sub("", latex)
    return latex


def formula_tokens(formula: str) -> list[str]:
    """A formula's commands and symbols, one digit at a time, without its delimiters, spacing and sizing."""
    if formula.startswith("<"):
        formula = unescape(_MATHML_MARKUP.sub("", formula))
    tokens = _TOKEN.findall(_DELIMITER.sub(" ", formula))
    return [_USUAL_NAME.get(token, token) for token in tokens if not _LAYOUT.fullmatch(token)]


def formula_kind(formula: str) -> str:
    """A formula's rough class, from its own symbols.

    Args:
        formula: LaTeX or MathML, with or without its delimiters.

    Returns:
        The first that fits of `inequality`, `equation`, `number`, `variable`, `figure` (such as triangle ABC),
        `coordinates` and `function`, or else `expression`.
    """
    tokens = formula_tokens(formula)
    plain = "".join(token if len(token) == 1 else f"{token} " for token in tokens)
    kinds = {
        "inequality": {"<", ">", r"\le", r"\ge", r"\ne"} & set(tokens),
        "equation": "=" in tokens,
        "number": re.fullmatch(r"-?(?:[\d.{}]|\\frac |\\sqrt |\\pi )+", plain) and re.search(r"\d", plain),
        "variable": re.fullmatch(r"(?:[a-zA-Z]|\\[a-zA-Z]+ )(?:_(?:\w|\{[^{}]*\}))?'*", plain),
        "figure": re.fullmatch(r"(?:\\triangle |\\angle )?[A-Z]{2,}", plain),
        "coordinates": re.fullmatch(r"[A-Z]?\(.*,.*\)", plain),
        "function": re.fullmatch(r"[a-zA-Z](?:_\w)?'*\([^()]*\)", plain),
    }
    return next((kind for kind, fits in kinds.items() if fits), "expression")
