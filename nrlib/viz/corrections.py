"""A widget to parse pasted text, correct its arcs and keep the corrected trees."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import ipywidgets

from nrlib.errors import NrlibError
from nrlib.parsing import Sentence, read_trees, write_trees
from nrlib.parsing.trees import LABELS
from nrlib.viz.diagrams import draw_arcs
from nrlib.viz.theme import png

if TYPE_CHECKING:
    from nrlib.parsing import TextParser

MAX_PASTED = 100_000  # characters; `nrlib parse` takes more


def explore_text(parser: "TextParser", example: str, corrections: Path | str) -> ipywidgets.VBox:
    """Paste text and see its trees. Give a bunsetsu another head or label, and save the tree to `corrections`."""
    return _Editor(parser, example, Path(corrections))


class _Editor(ipywidgets.VBox):
    def __init__(self, parser: "TextParser", example: str, corrections: Path) -> None:
        self.parser, self.corrections, self.filling = parser, corrections, False
        self.trees: list[Sentence] = []
        wide = {"width": "50em"}
        self.text = ipywidgets.Textarea(example, description="Text", continuous_update=False, rows=4, layout=wide)
        self.markup = ipywidgets.Dropdown(options=["text", "lines", "markdown", "latex", "html"], description="Read as")
        self.sentence = ipywidgets.Dropdown(description="Sentence", layout=wide)
        self.dependent, self.head = ipywidgets.Dropdown(description="Bunsetsu"), ipywidgets.Dropdown(description="Head")
        self.label = ipywidgets.Dropdown(options=LABELS, description="Label", layout={"width": "11em"})
        self.picture, self.message = ipywidgets.Image(format="png"), ipywidgets.Label()  # a Label shows markup as text
        self.save = ipywidgets.Button(description="Save this tree")
        arc = ipywidgets.HBox([self.dependent, self.head, self.label, self.save], layout={"flex_flow": "row wrap"})
        parts = [self.text, self.markup, self.sentence, self.picture, arc, self.message]
        super().__init__(parts, layout={"align_items": "flex-start"})
        actions = {self._parse: [self.text, self.markup], self._choose: [self.sentence], self._offer: [self.dependent]}
        for action, controls in (actions | {self._correct: [self.head, self.label]}).items():
            for control in controls:
                control.observe(lambda _, action=action: self._do(action), "value")
        self.save.on_click(lambda _: self._do(self._save))
        self._do(self._parse)

    def _do(self, action: Callable[[], None]) -> None:
        """Filling one control changes the next, which must not count as the user's doing."""
        if self.filling:
            return
        self.filling, self.message.value = True, ""
        try:
            action()
        except (NrlibError, OSError) as error:
            self.message.value = str(error)
        finally:
            self.filling = False

    def _parse(self) -> None:
        if len(self.text.value) > MAX_PASTED:
            raise NrlibError(f"the box takes {MAX_PASTED:,} characters: give longer texts to `nrlib parse`")
        self.trees = list(self.parser.parse(self.text.value, self.markup.value))
        _fill(self.sentence, {n: tree.text for n, tree in enumerate(self.trees)})
        self.picture.layout.display, self.save.disabled = None if self.trees else "none", not self.trees
        self._choose()

    def _choose(self) -> None:
        parts = self.trees[self.sentence.value].bunsetsu if self.trees else ()
        _fill(self.dependent, {n: bunsetsu.text for n, bunsetsu in enumerate(parts[:-1])})
        self._offer()
        if self.trees:
            self.picture.value = png(draw_arcs(self.trees[self.sentence.value]))

    def _offer(self) -> None:
        if (index := self.dependent.value) is None:
            return _fill(self.head, {})
        parts = self.trees[self.sentence.value].bunsetsu
        _fill(self.head, {n: bunsetsu.text for n, bunsetsu in enumerate(parts) if n > index})
        self.head.value, self.label.value = parts[index].head, parts[index].label

    def _correct(self) -> None:
        if (index := self.dependent.value) is None:
            return
        parts = list((tree := self.trees[self.sentence.value]).bunsetsu)
        parts[index] = replace(parts[index], head=self.head.value, label=self.label.value, confidence=None)
        self.trees[self.sentence.value] = tree = replace(tree, bunsetsu=tuple(parts))
        self.picture.value = png(draw_arcs(tree))

    def _save(self) -> None:
        if (tree := self.trees[self.sentence.value]).has_crossing:
            raise NrlibError("two arcs cross: correct the other one too, then save")
        kept = read_trees(self.corrections) if self.corrections.exists() else None
        if kept is not None and kept.skipped:
            raise NrlibError(f"{self.corrections} holds an invalid tree, which saving would lose: mend it first")
        trees = [*(other for other in kept or [] if other.text != tree.text), tree]
        write_trees(trees, self.corrections)
        self.message.value = f"Saved. Trees in {self.corrections}: {len(trees)}"


def _fill(dropdown: ipywidgets.Dropdown, texts: dict[int, str]) -> None:
    dropdown.options = [(f"{n + 1}. {text[:60]}", n) for n, text in texts.items()]
    dropdown.value = next(iter(texts), None)
