"""A widget to parse pasted text, correct its trees and save them."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ipywidgets import HTML, Button, Dropdown, HBox, Textarea, VBox, Widget

from nrlib.errors import NrlibError
from nrlib.parsing.documents.markups import MARKUPS, guess_markup
from nrlib.parsing.trees import LABELS, Sentence, join
from nrlib.viz import tree_edits
from nrlib.viz.correction_files import fault_of
from nrlib.viz.correction_state import Corrections
from nrlib.viz.diagrams import draw_arcs
from nrlib.viz.pictures import ScrollingPicture

if TYPE_CHECKING:
    from nrlib.parsing import TextParser

_AUTOMATIC = "automatic"
_SHOWN = 60  # characters of a sentence or a bunsetsu in a menu
_BESIDE_A_CUT = 10  # characters shown on each side


def explore_text(parser: "TextParser", example: str, corrections: Path | str) -> VBox:
    """A widget to paste text, see its trees, correct their cuts, heads and labels, and save them.

    Args:
        parser: Gives the tree of each sentence that has no correction yet.
        example: The text that the box starts with.
        corrections: The `.jsonl` or `.knp` file of saved trees. The widget shows those that it already holds.

    Returns:
        The widget, which shows when it is a cell's value.
    """
    return _Editor(Corrections(parser, corrections), example, str(corrections))


class _Editor(VBox):
    """Each control runs one action on the corrections, and then all controls are filled from them again.

    The text is read at the press of a button. If leaving the box did it, a click on Save would first change the
    sentence, and then save a tree that nobody has seen.
    """

    def __init__(self, corrections: Corrections, example: str, file_name: str) -> None:
        self._corrections = corrections
        self._file_name = file_name
        self._chosen: str | None = None  # the sentence that is shown
        self._index = 0  # of the bunsetsu that is being corrected
        self._acting = False
        self._notes: list[str] = []  # what the last action has to say, as HTML

        wide = {"width": "50em", "max_width": "98%"}
        self.text = Textarea(example, description="Text", rows=4, layout=wide)
        self.markup = self._menu("Read as", self._parse, options=[_AUTOMATIC, *MARKUPS])
        self.parse = self._button("Parse", self._parse)
        self.sentence = self._menu("Sentence", self._choose_sentence, layout=wide)
        self.picture = ScrollingPicture()
        self.bunsetsu = self._menu("Bunsetsu", self._choose_bunsetsu)
        self.head = self._menu("Head", self._change_arc)
        self.label = self._menu("Label", self._change_arc, options=LABELS, layout={"width": "11em"})
        self.cut = Dropdown(description="Split at")
        self.split = self._button("Split", self._split)
        self.join = self._button("Join with the next", self._join)
        self.save = self._button("Save this tree", self._save, button_style="primary")
        self.discard = self._button("Discard changes", self._discard)
        self.remove = self._button("Remove from file", self._remove)
        self.message = HTML()
        super().__init__(
            [
                self.text,
                _row(self.markup, self.parse),
                self.sentence,
                _row(self.bunsetsu, self.head, self.label),
                _row(self.cut, self.split, self.join),
                _row(self.save, self.discard, self.remove),
                self.message,
                self.picture,  # last, so that a change of its height moves no button from under the pointer
            ]
        )
        self._run(self._parse)

    def _menu(self, description: str, action: Callable[[], None], **options: Any) -> Dropdown:
        menu = Dropdown(description=description, **options)
        menu.observe(lambda _: self._run(action), "value")
        return menu

    def _button(self, description: str, action: Callable[[], None], **options: Any) -> Button:
        button = Button(description=description, **options)
        button.on_click(lambda _: self._run(action))
        return button

    def _run(self, action: Callable[[], None]) -> None:
        if self._acting:  # filling a menu changes its value, which is not the user's doing
            return
        self._acting = True
        self._notes = []
        try:
            with self._reporting_errors():
                action()
            with self._reporting_errors():
                self._show()
            self._say(self._summary())
            self.message.value = "<br>".join(self._notes)
        finally:
            self._acting = False

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except NrlibError as error:
            self._warn(str(error))
        except OSError as error:
            self._warn(f"cannot write {self._file_name}: {error.strerror}")

    def _say(self, text: str) -> None:
        self._notes.append(html.escape(text))

    def _warn(self, text: str) -> None:
        self._notes.append(f'<b style="color: var(--jp-error-color1, red)">{html.escape(text)}</b>')

    # The actions

    def _parse(self) -> None:
        with self._reporting_errors():
            self._corrections.load()
        markup = guess_markup(self.text.value) if self.markup.value == _AUTOMATIC else self.markup.value
        try:
            self._corrections.paste(self.text.value, markup)
            self._say(f"Read as {markup}. Sentences found: {len(self._corrections.pasted):,}.")
        finally:
            if self._chosen not in self._corrections.pasted:
                self._chosen = None

    def _choose_sentence(self) -> None:
        self._chosen = self.sentence.value
        self._index = 0

    def _choose_bunsetsu(self) -> None:
        self._index = self.bunsetsu.value

    def _change_arc(self) -> None:
        if self.head.value is not None:
            self._corrections.change(tree_edits.with_arc(self._tree(), self._index, self.head.value, self.label.value))

    def _split(self) -> None:
        if self.cut.value is not None:  # a double click's second half may come when there is nothing left to do
            self._corrections.change(tree_edits.split(self._tree(), self._index, self.cut.value))

    def _join(self) -> None:
        if not self.join.disabled:
            self._corrections.change(join(self._tree(), self._index))

    def _save(self) -> None:
        if not self.save.disabled:
            self._corrections.save(self.sentence.value)
            self._say("Saved.")

    def _discard(self) -> None:
        if not self.discard.disabled:
            self._corrections.discard(self.sentence.value)

    def _remove(self) -> None:
        if not self.remove.disabled:
            self._corrections.remove(self.sentence.value)
            self._say("Removed from the file. Save puts it back, and Discard forgets it.")

    # What is shown

    def _tree(self) -> Sentence:
        return self._corrections.tree(self.sentence.value)

    def _show(self) -> None:
        sentences = self._corrections.sentences()
        if self._chosen not in sentences:
            self._chosen = sentences[0] if sentences else None
            self._index = 0
        options = [(self._caption(number, text), text) for number, text in enumerate(sentences)]
        _fill(self.sentence, options, self._chosen)
        self.discard.disabled = self._chosen not in self._corrections.unsaved
        self.remove.disabled = self._chosen not in self._corrections.saved
        if self._chosen is None:
            self._show_no_tree()
            return
        try:
            self._show_tree(self._tree())
        except NrlibError:  # too long to parse or to draw
            self._show_no_tree()
            raise

    def _show_no_tree(self) -> None:
        self.picture.show(None)
        for menu in (self.bunsetsu, self.head, self.cut):
            _fill(menu, [], None)
        for control in (self.label, self.split, self.join, self.save):
            control.disabled = True

    def _show_tree(self, tree: Sentence) -> None:
        index = self._index = min(self._index, len(tree) - 1)
        numbers = [str(number + 1) for number in range(len(tree))]
        self.picture.show(draw_arcs(tree, glosses=numbers, marked=[index], labels=True))

        options = [(f"{number + 1}. {part.text[:_SHOWN]}", number) for number, part in enumerate(tree.bunsetsu)]
        _fill(self.bunsetsu, options, index)
        _fill(self.head, options[index + 1 :], tree.bunsetsu[index].head)
        self.label.value = tree.bunsetsu[index].label
        _fill(self.cut, _cuts(tree, index), None)
        self.label.disabled = self.join.disabled = index == len(tree) - 1
        self.split.disabled = self.cut.disabled
        self.save.disabled = False

    def _caption(self, number: int, sentence: str) -> str:
        if sentence in self._corrections.unsaved:
            mark = "[unsaved] "
        elif sentence in self._corrections.saved:
            mark = "[invalid] " if fault_of(self._corrections.saved[sentence]) else "[saved] "
        else:
            mark = ""
        return f"{number + 1}. {mark}{sentence[:_SHOWN]}"

    def _summary(self) -> str:
        saved, unsaved = self._corrections.saved, self._corrections.unsaved
        summary = f"Trees in {self._file_name}: {len(saved):,}."
        if invalid := sum(fault_of(tree) is not None for tree in saved.values()):
            summary += f" Invalid: {invalid:,}."
        if unsaved:
            summary += f" Unsaved: {len(unsaved):,} (see the list of sentences)."
        return summary


def _cuts(tree: Sentence, index: int) -> list[tuple[str, int]]:
    """The options of "Split at", with the cuts between words first."""
    text = tree.bunsetsu[index].text
    between_words, inside_words = [], []
    for offset, starts_a_word in tree_edits.split_points(tree, index).items():
        caption = f"{text[:offset][-_BESIDE_A_CUT:]} | {text[offset:][:_BESIDE_A_CUT]}"
        if starts_a_word:
            between_words.append((caption, offset))
        else:
            inside_words.append((f"{caption} (inside a word)", offset))
    return between_words + inside_words


def _row(*controls: Widget) -> HBox:
    return HBox(controls, layout={"flex_flow": "row wrap"})


def _fill(menu: Dropdown, options: Sequence[tuple[str, Any]], value: Any) -> None:
    """Give a menu its options, and choose `value` or else the first."""
    values = [option_value for _, option_value in options]
    with menu.hold_sync():  # the browser must not see the value that new options set for a moment
        menu.options = tuple(options)
        menu.value = value if value in values else next(iter(values), None)
        menu.disabled = not options
