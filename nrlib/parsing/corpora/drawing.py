"""Trees as a drawing for the terminal."""

from nrlib.parsing.corpora.one_line import one_line
from nrlib.parsing.trees import ROOT, Sentence


def as_drawing(sentence: Sentence) -> str:
    """The bunsetsu in their order, one a line, each hanging from its head below it. A blank line follows."""
    first_child: dict[int, int] = {}
    for index, head in enumerate(sentence.heads):
        first_child.setdefault(head, index)
    indent_of_children: dict[int, str] = {}
    lines = []
    for index in reversed(range(len(sentence))):  # heads first, so that their indents are known
        bunsetsu = sentence.bunsetsu[index]
        line = one_line(bunsetsu.text)
        if bunsetsu.head != ROOT:
            indent = indent_of_children.get(bunsetsu.head, "")
            corner, above = ("┌", "  ") if first_child[bunsetsu.head] == index else ("├", "│ ")
            indent_of_children[index] = indent + above
            line = f"{indent}{corner}─{bunsetsu.label} {line}"
            if bunsetsu.confidence is not None:
                line += f"  {bunsetsu.confidence:.0%}"
        lines.append(line)
    return "\n".join(reversed(lines)) + "\n\n"
