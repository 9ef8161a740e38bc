"""Learning from trees."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn import functional

from nrlib.parsing.raw_text.training.batches import arc_chances, collate
from nrlib.parsing.raw_text.training.examples import Example
from nrlib.parsing.raw_text.training.network import Network


def tree_loss(network: Network, examples: Sequence[Example]) -> Tensor:
    """The mean over sentences of −log P(gold cuts) − log P(gold arcs | gold cuts), as a scalar.

    A sigmoid says whether each word starts a bunsetsu, and a softmax chooses its head and label.
    Where the arcs are a teacher's, each of its choices counts by its chance.
    """
    batch = collate(examples, network.device)
    start_logits, roles = network(batch.rows)
    cut_loss = functional.binary_cross_entropy_with_logits(
        start_logits, batch.starts.float(), weight=batch.word_starts.float(), reduction="sum"
    )
    scores = network.arc_scores(roles, batch.members)  # (batch, dependent, head × label)
    arc_loss = -(arc_chances(examples, batch) * scores.log_softmax(dim=-1)).sum()
    return (cut_loss + arc_loss) / len(examples)
