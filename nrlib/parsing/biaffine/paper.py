"""The paper's own settings (its section 3 and appendix 6), and the encoder that stands in on a laptop."""

from dataclasses import dataclass

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class PaperSettings:
    """How Yoshida and Matsuzaki trained. The `paper` profile of each parsing notebook reads `PAPER`.

    Attributes:
        encoder: Tohoku BERT's first version, with all its layers and weights trained.
        mlm_epochs: The most epochs of MLM. The one with the lowest validation loss is kept.
        epochs: The same for the parser.
        batch_size: Sentences a step, in both.
        learning_rate: AdamW's, for every weight in both.
        dropout: BERT's own; the paper names no other.
        validation_share: Of the newspaper corpus, when no math trees are trained on.
    """

    encoder: str = "tohoku-nlp/bert-base-japanese-whole-word-masking"
    mlm_epochs: float = 50.0
    epochs: float = 5.0
    batch_size: int = 16
    learning_rate: float = 5e-5
    dropout: float = 0.1
    validation_share: float = 0.1


PAPER = PaperSettings()
