"""The paper's four ways to show a formula to BERT (its section 2.2).

Where an ordinary word w gets the row E[w] of BERT's embedding table, a formula of symbols s₁ … sₙ gets

    [UNK]       E[UNK]
    [MATH]      E[MATH], a new row
    Mixed       E[s₁], …, E[sₙ], new rows
    ExprBERT    a second BERT's [CLS] vector of s₁ … sₙ

Each is a module with two methods. `tokens` names the tokens of one formula. `forward` takes a batch's formulas and
the word embeddings E. It returns each formula's rows in a small table, and that table, of shape (rows, width).
"""

from collections.abc import Sequence
from itertools import pairwise
from string import ascii_letters, digits
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BertModel

from nrlib.errors import NrlibError, unknown
from nrlib.parsing.formulas import formula_tokens

_COMMANDS = """
    alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega
    Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega le ge ne sim simeq approx equiv cong propto mid parallel perp
    times cdot div pm mp circ oplus otimes cup cap setminus in notin subset subseteq supset emptyset infty
    forall exists land lor lnot to mapsto Rightarrow Leftrightarrow iff frac sqrt sum prod int oint lim partial nabla
    sin cos tan log ln exp max min sup inf det dim ker gcd deg mod bmod pmod binom dots vdots angle triangle prime
    vec overrightarrow overline bar hat tilde dot mathbf mathbb mathrm mathcal text langle rangle lfloor rfloor { } |
"""
_OTHER = "[OTHER]"
# Fixed, so that no text decides it. The paper's has 241 tokens.
FORMULA_TOKENS = (_OTHER, *ascii_letters, *digits, *"+-*/=<>()[]{}|^_,.:;!'", *(f"\\{c}" for c in _COMMANDS.split()))
_IDS = {token: index for index, token in enumerate(FORMULA_TOKENS)}
_CLS = len(FORMULA_TOKENS)  # ExprBERT's two special tokens
_PADDING = _CLS + 1
_MAX_LENGTH = 512  # tokens that ExprBERT reads of one formula, with its [CLS]
_BUCKETS = (1, 4, 16, 64, 256, _MAX_LENGTH)  # formulas between two of these lengths are read together
_SYMBOL_GAIN = 4  # at the start, how much more the symbols' mean counts in [CLS] than its own embedding does

Rows = list[list[int]]


class UnknownToken(nn.Module):
    """Every formula is the encoder's own unknown token."""

    def __init__(self, unknown_id: int) -> None:
        super().__init__()
        self.unknown_id = unknown_id

    def tokens(self, formula: str) -> list[str]:
        return ["[UNK]"]

    def forward(self, formulas: Sequence[str], words: Tensor) -> tuple[Rows, Tensor]:
        return [[0] for _ in formulas], words[self.unknown_id, None]


class MathToken(nn.Module):
    """Every formula is one new token, which starts random, with the mean and spread of the words."""

    def __init__(self, words: Tensor) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.normal(words.mean(0), words.std(0))[None])

    def tokens(self, formula: str) -> list[str]:
        return ["[MATH]"]

    def forward(self, formulas: Sequence[str], words: Tensor) -> tuple[Rows, Tensor]:
        return [[0] for _ in formulas], self.table


class Mixed(nn.Module):
    """A formula is its symbols, each a new token. Each starts as the mean embedding of its name's subwords."""

    def __init__(self, words: Tensor, tokenizer: Any) -> None:
        super().__init__()
        rows = []
        for token in FORMULA_TOKENS:
            subwords = tokenizer.encode(token.lstrip("\\"), add_special_tokens=False) or [tokenizer.unk_token_id]
            rows.append(words[subwords].mean(0))
        self.table = nn.Parameter(torch.stack(rows))

    def tokens(self, formula: str) -> list[str]:
        return [FORMULA_TOKENS[index] for index in _ids(formula)]

    def forward(self, formulas: Sequence[str], words: Tensor) -> tuple[Rows, Tensor]:
        return [_ids(formula) for formula in formulas], self.table


class ExprBert(nn.Module):
    """A second BERT reads the formula's symbols, and its [CLS] vector is the formula's word embedding."""

    def __init__(self, words: Tensor, layers: int, dropout: float) -> None:
        super().__init__()
        width = words.shape[1]
        config = BertConfig(
            vocab_size=_PADDING + 1,
            pad_token_id=_PADDING,
            hidden_size=width,
            num_hidden_layers=layers,
            num_attention_heads=max(1, width // 64),
            intermediate_size=4 * width,
            max_position_embeddings=_MAX_LENGTH,
            hidden_dropout_prob=dropout,
            attention_probs_dropout_prob=dropout,
            attn_implementation="eager",
        )
        self.bert = BertModel(config, add_pooling_layer=False)
        # With BERT's small first weights the symbols hardly reach [CLS], so all formulas would get nearly one vector,
        # and MLM would take long to part them. With these, [CLS] starts as a projection of the symbols' mean.
        attention: Any = self.bert.encoder.layer[0].attention
        nn.init.normal_(attention.self.value.weight, std=width**-0.5)
        nn.init.normal_(attention.output.dense.weight, std=_SYMBOL_GAIN * width**-0.5)
        self.scale = words.std().item()  # BERT's output is normalised, and far larger than a word embedding

    def tokens(self, formula: str) -> list[str]:
        return [f"e({''.join(formula_tokens(formula))})"]

    def forward(self, formulas: Sequence[str], words: Tensor) -> tuple[Rows, Tensor]:
        sequences = [(_CLS, *_ids(formula)) for formula in formulas]
        for formula, ids in zip(formulas, sequences, strict=True):
            if len(ids) > _MAX_LENGTH:
                raise NrlibError(f"the formula {formula[:20]!r}... has {len(ids)} tokens; ExprBERT reads {_MAX_LENGTH}")
        distinct = sorted(set(sequences), key=lambda ids: (len(ids), ids))
        row_of = {ids: row for row, ids in enumerate(distinct)}

        # Most formulas are a few symbols. Read beside a long one, they would be nearly all padding.
        parts = [words[:0]]  # the table of a batch with no formula
        for shorter, longest in pairwise(_BUCKETS):
            if bucket := [ids for ids in distinct if shorter < len(ids) <= longest]:
                parts.append(self._cls_vectors(bucket))
        return [[row_of[ids]] for ids in sequences], torch.cat(parts)

    def _cls_vectors(self, sequences: list[tuple[int, ...]]) -> Tensor:
        ids = pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=_PADDING)
        ids = ids.to(self.bert.device)
        states = self.bert(ids, attention_mask=ids != _PADDING).last_hidden_state
        return self.scale * states[:, 0]


Representation = UnknownToken | MathToken | Mixed | ExprBert


def formula_representation(name: str, bert: Any, tokenizer: Any, formula_layers: int) -> Representation:
    """The representation of that name for this encoder. ExprBERT has `formula_layers`, or with 0 as many as `bert`."""
    words = bert.get_input_embeddings().weight.detach()
    match name:
        case "unk":
            return UnknownToken(tokenizer.unk_token_id)
        case "math":
            return MathToken(words)
        case "mixed":
            return Mixed(words, tokenizer)
        case "exprbert":
            dropout = getattr(bert.config, "hidden_dropout_prob", 0.1)
            return ExprBert(words, formula_layers or bert.config.num_hidden_layers, dropout)
    raise unknown("formula representation", name, ("unk", "math", "mixed", "exprbert"))


def _ids(formula: str) -> list[int]:
    return [_IDS.get(token, _IDS[_OTHER]) for token in formula_tokens(formula)] or [_IDS[_OTHER]]
