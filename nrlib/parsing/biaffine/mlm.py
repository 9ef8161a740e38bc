"""Masked language modelling (MLM) over words and formulas (the paper's section 2.3).

Some tokens of a text are chosen as targets, and most of those are hidden. The model learns to name them from the rest.
"""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.encoder import Encoder, Text, Tokens
from nrlib.parsing.biaffine.pretrained import load_mlm_head
from nrlib.parsing.morphemes import Morpheme, analyse
from nrlib.training.batches import chunks
from nrlib.training.inference import evaluating

# Devlin et al. (2019). The last tenth of the targets stay as they are.
MASK_RATE = 0.15  # the share of tokens that become targets
MASKED_SHARE = 0.8  # of the targets, which become [MASK]
REPLACED_SHARE = 0.1  # of the targets, which become a random token

_MONOLINGUAL = 50_000  # tokens; a larger vocabulary is mostly other languages, which would only cost time
# Kana, kanji and full-width signs; one ASCII character; or a number of two digits.
_CANDIDATE = re.compile(r"(?:##)?(?:[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]+|[!-~]|[0-9]{2})")
_ONE_TOKEN = Morpheme("の", "")  # holds the place of a gap
_BATCH_SIZE = 16


class MaskedModel(nn.Module):
    """An encoder with an MLM head, which picks each target from among the words and the formula tokens.

    With v the encoder's vector at a target, g the head, and e_w the embedding of a candidate w,

        P(w) = softmax over w of (e_w · g(v) + b_w).

    For [UNK], [MATH] and Mixed that is ordinary MLM with tied weights. For ExprBERT the formula tokens are
    the batch's own formulas, which is the paper's selection task.

    Args:
        encoder: It is shared and not copied, so training this model adapts it.

    Attributes:
        has_pretrained_head: Whether g and b are the pretrained model's own. They are if it has them and is uncut.
            Otherwise they start random, and `Adaptation.fit_head` trains them.
        candidates: The ids of the words that can be targets, ascending.
    """

    candidates: Tensor

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        if encoder.tokenizer.mask_token_id is None:
            raise NrlibError("the encoder's tokenizer has no mask token, so it cannot be adapted by MLM")
        self.encoder = encoder
        self.register_buffer("candidates", _candidate_ids(encoder.tokenizer))
        pretrained = load_mlm_head(encoder.recipe["name"], encoder.bert.config.num_hidden_layers)
        self.has_pretrained_head = pretrained is not None
        if pretrained:
            self.head = pretrained.transform
            self.word_bias = nn.Parameter(pretrained.bias[self.candidates])
        else:
            self.head = nn.Sequential(nn.Linear(encoder.width, encoder.width), nn.GELU(), nn.LayerNorm(encoder.width))
            self.word_bias = nn.Parameter(torch.zeros(len(self.candidates)))
        self.formula_bias = nn.Parameter(torch.zeros(()))

    def forward(self, texts: Sequence[Text]) -> tuple[Tensor, Tensor]:
        """Choose targets at random, hide them, and score the candidates for each.

        Args:
            texts: Each sentence's morphemes.

        Returns:
            The logits, of shape (targets, candidate words + formula tokens); and each target's right column.
        """
        tokens = self.encoder.tokens(texts)
        device = tokens.ids.device
        formula_ids = len(self.encoder.word_embeddings) + torch.arange(len(tokens.formula_table), device=device)
        column_ids = torch.cat([self.candidates, formula_ids])  # ascending

        # Random numbers are drawn on the CPU, so that every device hides the same tokens.
        is_drawn = torch.rand(tokens.ids.shape).to(device) < MASK_RATE
        is_target = is_drawn & torch.isin(tokens.ids, column_ids)
        target_ids = tokens.ids[is_target]
        draw = torch.rand(len(target_ids)).to(device)
        random_ids = column_ids[torch.randint(len(column_ids), draw.shape)]
        shown_ids = torch.where(draw < MASKED_SHARE + REPLACED_SHARE, random_ids, target_ids)
        shown_ids = shown_ids.masked_fill(draw < MASKED_SHARE, self.encoder.tokenizer.mask_token_id)

        corrupted = tokens._replace(ids=tokens.ids.index_put((is_target,), shown_ids))
        return self._logits(corrupted, is_target), torch.searchsorted(column_ids, target_ids)

    def loss(self, texts: Sequence[Text]) -> Tensor:
        """-Σ log P(w) over a text's targets, averaged over the `texts`: a tensor of shape ().

        `Adaptation` trains on this method, so a subclass may replace it.
        """
        logits, labels = self(texts)
        return functional.cross_entropy(logits, labels, reduction="sum") / len(texts)

    def measure(self, texts: Sequence[Text]) -> dict[str, float]:
        """How well the model guesses. The same tokens are hidden at every call.

        Args:
            texts: Each sentence's morphemes.

        Returns:
            The mean `loss` of a target, and the `accuracy` in percent on those targets that are words.
        """
        losses, hits = [], []
        with evaluating(self), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            for batch in chunks(sorted(texts, key=len), _BATCH_SIZE):
                logits, labels = self(batch)
                losses.append(functional.cross_entropy(logits, labels, reduction="none"))
                is_word = labels < len(self.candidates)
                hits.append((logits.argmax(1) == labels)[is_word])
        return {"loss": torch.cat(losses).mean().item(), "accuracy": 100 * torch.cat(hits).float().mean().item()}

    def fill(self, before: str, after: str) -> pd.Series:
        """What the model expects in a gap of one token.

        Args:
            before, after: The text on each side of the gap.

        Returns:
            Each token's chance in percent, likeliest first. All formula tokens count together, as `formula`.
        """
        left = analyse(before)
        with evaluating(self):
            tokens = self.encoder.tokens([[*left, _ONE_TOKEN, *analyse(after)]])
            is_gap = torch.zeros_like(tokens.attention_mask)
            is_gap[0, tokens.first_subwords[0][len(left)]] = True
            masked = tokens._replace(ids=tokens.ids.masked_fill(is_gap, self.encoder.tokenizer.mask_token_id))
            chances = 100 * self._logits(masked, is_gap)[0].softmax(0)
        words = self.encoder.tokenizer.convert_ids_to_tokens(self.candidates.tolist())
        of_words = chances[: len(words)].tolist()
        of_formulas = chances[len(words) :].sum().item()
        return pd.Series([*of_words, of_formulas], [*words, "formula"]).sort_values(ascending=False)

    def _logits(self, tokens: Tokens, is_target: Tensor) -> Tensor:
        states = self.head(self.encoder.hidden_states(tokens)[is_target])  # (targets, width)
        candidate_embeddings = self.encoder.word_embeddings.index_select(0, self.candidates)
        of_words = states @ candidate_embeddings.T + self.word_bias
        of_formulas = states @ tokens.formula_table.T + self.formula_bias
        return torch.cat([of_words, of_formulas], dim=1).float()


def _candidate_ids(tokenizer: Any) -> Tensor:
    vocabulary = tokenizer.get_vocab()
    if len(vocabulary) > _MONOLINGUAL:
        vocabulary = {token: index for token, index in vocabulary.items() if _CANDIDATE.fullmatch(token)}
    return torch.tensor(sorted(set(vocabulary.values()) - set(tokenizer.all_special_ids)))
