"""The teacher's stages: MLM, and its parses as a student's examples."""

import pytest
import torch
from torch.nn import functional

from nrlib.parsing import TextParser, load_treebank
from nrlib.parsing.raw_text.training.batches import NO_ARC, arc_chances, collate
from nrlib.parsing.raw_text.training.distillation import teacher_choices, with_choices
from nrlib.parsing.raw_text.training.examples import make_example
from nrlib.parsing.raw_text.training.losses import tree_loss
from nrlib.parsing.raw_text.training.masked_words import MaskedWords
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.training.pretrained import pretrained_network
from nrlib.parsing.raw_text.training.subwords import japanese_vocabulary
from nrlib.parsing.trees import LABELS

TEXTS = ["定数$a$，$b$を実数とする。", "求めよ。", "$x$を求めよ。"]


def test_a_teachers_choices_are_its_parse_with_its_doubts():
    parser = TextParser.load()
    teacher = Network.from_arrays(parser._shape, parser._arrays)
    examples = [make_example(text, parser._vocabulary) for text in TEXTS]
    taught = with_choices(examples, teacher_choices(teacher, examples))
    for text, example in zip(TEXTS, taught, strict=True):
        tree = parser.parse_sentence(text)
        arcs = [token.arc for token in example if token.arc]
        assert arcs == [(part.head, LABELS.index(part.label)) for part in tree.bunsetsu]

    batch = collate(taught, "cpu")
    chances = arc_chances(taught, batch)
    has_arc = batch.arcs != NO_ARC
    assert torch.allclose(chances.sum(dim=-1), has_arc.float())
    assert torch.equal(chances.argmax(dim=-1)[has_arc], batch.arcs[has_arc])
    assert (chances[has_arc] > 0).sum(dim=-1).tolist() == [3] * 5


def test_on_gold_trees_the_loss_is_the_cross_entropy_of_cuts_and_arcs():
    trees = load_treebank()[:3]
    vocabulary = japanese_vocabulary("tiny", [tree.text for tree in trees])
    network = pretrained_network("tiny", vocabulary).eval()
    examples = [make_example(tree, vocabulary) for tree in trees]
    batch = collate(examples, "cpu")
    logits, roles = network(batch.rows)
    words = batch.word_starts
    cuts = functional.binary_cross_entropy_with_logits(logits[words], batch.starts[words].float(), reduction="sum")
    scores = network.arc_scores(roles, batch.members).flatten(0, 1)
    arcs = functional.cross_entropy(scores, batch.arcs.flatten(), ignore_index=NO_ARC, reduction="sum")
    assert tree_loss(network, examples).item() == pytest.approx((cuts + arcs).item() / 3, rel=1e-5)


def test_mlm_trains_the_encoder_without_reading_the_tags():
    vocabulary = japanese_vocabulary("tiny", TEXTS)
    network = pretrained_network("tiny", vocabulary)
    MaskedWords(network, "tiny", vocabulary).loss([make_example(text, vocabulary) for text in TEXTS * 5]).backward()
    assert network.tags.weight.grad is None and network.layers[0].linear1.weight.grad.any()
