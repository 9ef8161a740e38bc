"""The paper's four ways to show a formula to BERT (its section 2.2).

Each turns a batch's formulas into a small table of embeddings, and each formula into rows of that table.
"""

from collections.abc import Sequence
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
_WINDOW = 512  # tokens that ExprBERT reads of one formula, with its [CLS]

Rows = list[list[int]]


class Unknown(nn.Module):
    """Every formula is the encoder's own unknown token."""

    def __init__(self, unknown_id: int) -> None:
        super().__init__()
        self.unknown_id = unknown_id

    def tokens(self, formula: str) -> list[str]:
        return ["[UNK]"]

    def forward(self, formulas: Sequence[str], words: Tensor) -> tuple[Rows, Tensor]:
        return [[0] for _ in formulas], words[self.unknown_id, None]


class OneToken(nn.Module):
    """Every formula is one new token."""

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
        names = (tokenizer.encode(token.lstrip("\\"), add_special_tokens=False) for token in FORMULA_TOKENS)
        self.table = nn.Parameter(torch.stack([words[ids or [tokenizer.unk_token_id]].mean(0) for ids in names]))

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
            vocab_size=len(FORMULA_TOKENS) + 2,  # then [CLS] and padding
            pad_token_id=len(FORMULA_TOKENS) + 1,
            hidden_size=width,
            num_hidden_layers=layers,
            num_attention_heads=max(1, width // 64),
            intermediate_size=4 * width,
            max_position_embeddings=_WINDOW,
            hidden_dropout_prob=dropout,
            attention_probs_dropout_prob=dropout,
            attn_implementation="eager",
        )
        self.bert = BertModel(config, add_pooling_layer=False)
        self.scale = words.std().item()  # BERT's output is normalised, and far larger than a word embedding

    def tokens(self, formula: str) -> list[str]:
        return [f"e({''.join(formula_tokens(formula))})"]

    def forward(self, formulas: Sequence[str], words: Tensor) -> tuple[Rows, Tensor]:
        keys = [(len(FORMULA_TOKENS), *_ids(formula)) for formula in formulas]
        distinct = {key: row for row, key in enumerate(sorted(set(keys), key=lambda key: (len(key), key)))}
        for formula, key in zip(formulas, keys, strict=True):
            if len(key) > _WINDOW:
                raise NrlibError(f"the formula {formula[:20]!r}... has {len(key)} tokens; ExprBERT reads {_WINDOW}")
        # Most formulas are a few symbols. Read beside a long one, they would be nearly all padding.
        groups = [[key for key in distinct if low < len(key) <= 4 * low] for low in (1, 4, 16, 64, 256)]
        table = torch.cat([words[:0], *(self._read(group) for group in groups if group)])
        return [[distinct[key]] for key in keys], table

    def _read(self, keys: list[tuple[int, ...]]) -> Tensor:
        padding = self.bert.config.pad_token_id
        ids = pad_sequence([torch.tensor(key) for key in keys], True, padding).to(self.bert.device)
        return self.scale * self.bert(ids, ids != padding).last_hidden_state[:, 0]


Representation = Unknown | OneToken | Mixed | ExprBert


def represent(name: str, bert: Any, tokenizer: Any, formula_layers: int) -> Representation:
    words = bert.get_input_embeddings().weight.detach()
    match name:
        case "unk":
            return Unknown(tokenizer.unk_token_id)
        case "math":
            return OneToken(words)
        case "mixed":
            return Mixed(words, tokenizer)
        case "exprbert":
            dropout = getattr(bert.config, "hidden_dropout_prob", 0.1)
            return ExprBert(words, formula_layers or bert.config.num_hidden_layers, dropout)
    raise unknown("formula representation", name, ("unk", "math", "mixed", "exprbert"))


def _ids(formula: str) -> list[int]:
    return [_IDS.get(token, _IDS[_OTHER]) for token in formula_tokens(formula)] or [_IDS[_OTHER]]
