"""The texts and the recipe of MLM that a notebook's settings describe. Notebooks that agree share its stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.adaptation import Adaptation, split_texts
from nrlib.parsing.biaffine.encoder import Encoder, Text
from nrlib.parsing.corpora.math_text import load_math_text
from nrlib.parsing.morphemes import analyse
from nrlib.parsing.trees import Sentence


class Texts(NamedTuple):
    """Sentences as morphemes, in the order that `Adaptation` takes them."""

    training: list[Text]
    validation: list[Text]


@dataclass(frozen=True)
class MlmSetup:
    """What the two stages of adaptation need.

    Attributes:
        general: The `training` and `validation` text for `fit_head`.
        domain: The same for `adapt`.
        recipe: How both train.
    """

    general: Texts
    domain: Texts
    recipe: Adaptation

    @classmethod
    def from_settings(cls, settings: Any, general_trees: Sequence[Sentence]) -> Self:
        """Load and split the texts.

        Args:
            settings: A notebook's `math_text`, `mlm_share`, `mlm_limit`, `mlm_epochs`, `mlm_rate`, `token_rate`,
                `seed` and `device`. A smaller amount of text is a subset of a larger one, with the same validation.
            general_trees: Their text is the general text, less the fragments of one or two bunsetsu.
        """
        if not 0 < settings.mlm_share <= 1:
            raise NrlibError(f"mlm_share must be above 0 and at most 1, not {settings.mlm_share}")
        if settings.mlm_limit < 0:
            raise NrlibError(f"mlm_limit must be 0 or more, not {settings.mlm_limit}")
        general = split_texts([tree.morphemes for tree in general_trees if len(tree) > 2])
        training, validation = split_texts([analyse(text) for text in load_math_text(settings.math_text)])
        training = training[: round(settings.mlm_share * len(training))]
        if settings.mlm_limit:
            training = training[: settings.mlm_limit]
        recipe = Adaptation(
            epochs=settings.mlm_epochs,
            learning_rate=settings.mlm_rate,
            token_rate=settings.token_rate,
            seed=settings.seed,
            device=settings.device,
        )
        return cls(Texts(*general), Texts(training, validation), recipe)

    def on_general_text(self, encoder: Encoder) -> Self:
        """A control: MLM on the general text, for as many of the `encoder`'s tokens as the math text would show."""
        math_tokens = sum(map(encoder.size, self.domain.training))
        general_tokens = sum(map(encoder.size, self.general.training))
        epochs = self.recipe.epochs * math_tokens / general_tokens
        return replace(self, domain=self.general, recipe=replace(self.recipe, epochs=epochs))
