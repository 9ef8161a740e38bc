"""Masked language modelling (MLM) over words and formulas (the paper's section 2.3)."""

import re
from collections.abc import Sequence

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.encoder import Encoder, Tokens
from nrlib.parsing.morphemes import Morpheme, analyse
from nrlib.training.batches import chunks
from nrlib.training.inference import evaluating

Text = Sequence[Morpheme]

_CHOSEN, _MASKED, _REPLACED = 0.15, 0.8, 0.1  # Devlin et al.: of the chosen tokens, the last tenth stay as they are
_MONOLINGUAL = 50_000  # tokens; a larger vocabulary is mostly other languages, which would only cost time
_JAPANESE = re.compile(r"(?:##)?(?:[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]+|[!-~]|[0-9]{2})")


class MaskedModel(nn.Module):
    """Picks each hidden token's embedding from among the word embeddings and the formula table.

    For [UNK], [MATH] and Mixed that is ordinary MLM with tied weights. For ExprBERT the table holds
    the batch's own formulas, which is the paper's selection task.
    """

    candidates: Tensor

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        if encoder.tokenizer.mask_token_id is None:
            raise NrlibError("the encoder's tokenizer has no mask token, so it cannot be adapted by MLM")
        self.encoder, width = encoder, encoder.width
        vocabulary, special = encoder.tokenizer.get_vocab(), set(encoder.tokenizer.all_special_ids)
        ids = {i for token, i in vocabulary.items() if len(vocabulary) <= _MONOLINGUAL or _JAPANESE.fullmatch(token)}
        self.register_buffer("candidates", torch.tensor(sorted(ids - special)))
        self.head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))
        self.word_bias = nn.Parameter(torch.zeros(len(self.candidates)))
        self.formula_bias = nn.Parameter(torch.zeros(()))

    def forward(self, texts: Sequence[Text]) -> tuple[Tensor, Tensor]:
        """Hide tokens at random. Returns the scores for each, and the right column."""
        tokens = self.encoder.tokens(texts)
        formula_ids = len(self.encoder.words) + torch.arange(len(tokens.formula_table), device=tokens.ids.device)
        columns = torch.cat([self.candidates, formula_ids])  # ascending
        chosen = torch.isin(tokens.ids, columns) & (torch.rand(tokens.ids.shape).to(columns.device) < _CHOSEN)
        fate = torch.rand(int(chosen.sum())).to(columns.device)
        shown = torch.where(
            fate < _MASKED + _REPLACED, columns[torch.randint(len(columns), fate.shape)], tokens.ids[chosen]
        )
        shown = shown.masked_fill(fate < _MASKED, self.encoder.tokenizer.mask_token_id)
        hidden = tokens._replace(ids=tokens.ids.index_put((chosen,), shown))
        return self._scores(hidden, chosen), torch.searchsorted(columns, tokens.ids[chosen])

    def loss(self, texts: Sequence[Text]) -> Tensor:
        """The negative log-likelihood of a text's hidden tokens, averaged over the texts."""
        scores, right = self(texts)
        return functional.cross_entropy(scores, right, reduction="sum") / len(texts)

    def measure(self, texts: Sequence[Text]) -> dict[str, float]:
        """The `loss` a hidden token, and the `accuracy` on hidden words. The same tokens are hidden at every call."""
        losses, hits = [], []
        with evaluating(self), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            for batch in chunks(sorted(texts, key=len), 16):
                scores, right = self(batch)
                losses.append(functional.cross_entropy(scores, right, reduction="none"))
                hits.append((scores.argmax(1) == right)[right < len(self.candidates)])
        return {"loss": torch.cat(losses).mean().item(), "accuracy": 100 * torch.cat(hits).float().mean().item()}

    def fill(self, before: str, after: str) -> pd.Series:
        """Each token's chance between two texts, in percent, likeliest first. All formula tokens count as `formula`."""
        left = analyse(before)
        with evaluating(self):
            tokens = self.encoder.tokens([[*left, Morpheme("の", ""), *analyse(after)]])
            gap = torch.zeros_like(tokens.present)
            gap[0, tokens.firsts[0][len(left)]] = True
            hidden = tokens._replace(ids=tokens.ids.masked_fill(gap, self.encoder.tokenizer.mask_token_id))
            chances = 100 * self._scores(hidden, gap)[0].softmax(0)
        names = [*self.encoder.tokenizer.convert_ids_to_tokens(self.candidates.tolist()), "formula"]
        words = len(self.candidates)
        return pd.Series([*chances[:words].tolist(), chances[words:].sum().item()], names).sort_values(ascending=False)

    def _scores(self, tokens: Tokens, at: Tensor) -> Tensor:
        states = self.head(self.encoder.read(tokens)[at])  # (hidden tokens, width)
        words = states @ self.encoder.words.index_select(0, self.candidates).T + self.word_bias
        return torch.cat([words, states @ tokens.formula_table.T + self.formula_bias], 1).float()
