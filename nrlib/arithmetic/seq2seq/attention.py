"""Where the decoder looks while it writes, and whether the answer really comes from there."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import pandas as pd
import torch

from nrlib.arithmetic.generators import THESIS, Language
from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.probes import redraw
from nrlib.arithmetic.seq2seq.reasoner import Reasoner
from nrlib.arithmetic.seq2seq.tokens import tokenize
from nrlib.training.inference import evaluating


def attention(reasoner: Reasoner, problem: Problem) -> pd.DataFrame:
    """The decoder's attention to the input, as a mean over layers and heads.

    The rows are the tokens that the model writes, the end token last. The columns are the input's tokens.
    """
    (written,) = reasoner.answer([problem])
    shown = written if written.lstrip("-").isdigit() else ""  # a special token has no spelling to feed back
    with evaluating(reasoner):
        output = reasoner([problem], [shown], output_attentions=True)
    if reasoner.bart.config.is_encoder_decoder:
        layers = output.cross_attentions  # each (1, heads, written, input)
    else:
        length = len(tokenize(problem))
        layers = [layer[:, :, length - 1 :, :length] for layer in output.attentions]
    weights = torch.cat(list(layers)).mean((0, 1))
    return pd.DataFrame(weights.float().cpu().numpy(), tokenize(shown)[1:], tokenize(problem))


def attention_by_equation(reasoner: Reasoner, problem: Problem) -> pd.Series:
    """Each equation's share of the attention that the equations get while the answer is written."""
    weights = attention(reasoner, problem).mean()
    lengths = [len(tokenize(equation)) - 1 for equation in problem.equations]  # with its comma, less <s> and </s>
    spans = zip(problem.equations, pairwise(accumulate(lengths, initial=1)), strict=True)
    sums = pd.Series({equation.name: weights.iloc[start:end].sum() for equation, (start, end) in spans})
    return sums / sums.sum()


def attention_test(
    reasoner: Reasoner, problems: Sequence[Problem], split: str = "test", language: Language = THESIS
) -> pd.DataFrame:
    """One row an equation: its `attention`, and whether the written answer `changes` when its literals are redrawn.

    Attention alone is a correlation. If the model reads from where it looks, the two columns agree.

    Args:
        reasoner: The model.
        problems: What it is asked.
        split, language: Where the new literals come from.

    Returns:
        The columns `input`, `variable`, `asked`, `attention`, `most_attended`, `written` and `changes`.
    """
    rows, redrawn = [], []
    for problem, written in zip(problems, reasoner.answer(problems), strict=True):
        shares = attention_by_equation(reasoner, problem)
        for name, share in shares.items():
            rows.append((str(problem), name, name == problem.asked, share, name == shares.idxmax(), written))
            redrawn.append(redraw(problem, name, split, language=language))
    table = pd.DataFrame(rows, columns=["input", "variable", "asked", "attention", "most_attended", "written"])
    return table.assign(changes=table.written != reasoner.answer(redrawn))
