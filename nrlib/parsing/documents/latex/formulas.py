"""Finding where a formula ends among LaTeX's tokens. What stands inside it is kept as written."""

from nrlib.parsing.documents.latex.macros import Definitions
from nrlib.parsing.documents.latex.queue import Queue
from nrlib.parsing.documents.latex.tokens import Kind, Token, written
from nrlib.parsing.formulas import formula_spans, is_prose
from nrlib.parsing.japanese import JAPANESE

_CLOSERS = {"(": ")", "[": "]"}
_MOST_TOKENS = 20_000


def take_formula(opener: Token, queue: Queue, definitions: Definitions) -> list[Token] | None:
    """The tokens of the formula that `opener` starts, with both delimiters. An unclosed one stays in the queue."""
    taken = [opener]
    is_dollar = opener.is_symbol("$")
    if is_dollar and (second := queue.take_if(symbol="$")):
        taken.append(second)
    opening = len(taken)
    is_inline = opener.is_command("(") or (is_dollar and opening == 1)
    after_blank_line = False
    while len(taken) < _MOST_TOKENS and (token := queue.take()):
        if definitions.is_closer(token):
            definitions.expand(token, queue)
            continue
        taken.append(token)
        if is_dollar and token.is_symbol("$"):
            if is_inline and is_prose(written(taken[1:-1]) or " ", "", queue.following_text()[:1]):
                break
            if is_inline:
                return taken
            if second := queue.take_if(symbol="$"):
                return [*taken, second]
        elif _closes(token, opener):
            return taken
        after_blank_line |= token.kind is Kind.PARAGRAPH
        is_reopened = not is_dollar and token.kind is opener.kind and token.name == opener.name
        is_text = token.kind is Kind.TEXT and JAPANESE.search(token.text)
        if is_reopened or (after_blank_line and (is_inline or is_text)):
            break
    queue.put_back(taken[opening:])
    return None


def _closes(token: Token, opener: Token) -> bool:
    if opener.kind is Kind.BEGIN:
        return token.kind is Kind.END and token.name == opener.name
    return opener.kind is Kind.COMMAND and token.is_command(_CLOSERS[opener.name])


def formula_text(tokens: list[Token]) -> str:
    """A formula on one line, with delimiters that `formula_spans` will find again."""
    text = " ".join(written(tokens).split())
    if formula_spans(text) == [(0, len(text))]:
        return text
    if tokens[0].kind is Kind.BEGIN:
        return f"$${text.replace('$$', '$ $')}$$"
    return rf"\({text.strip('$')}\)" if text.startswith("$") else text
