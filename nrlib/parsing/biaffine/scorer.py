"""The biaffine layer, which scores every pair of a dependent and a head."""

from torch import Tensor, nn


class Biaffine(nn.Linear):
    """The score of the arc from dependent i to head j:

        s_ij = (h_jᵀ U d_i + uᵀ h_j) / width^¼

    The first term says how well the two fit, and the second how likely j is to be a head at all.
    Since the numerator is (U d_i + u) · h_j, the layer is a linear one: `weight` is U, and `bias` is u.

    The paper has no divisor. It keeps the scores of an untrained layer small, so that no softmax starts saturated,
    while leaving them freer to grow than attention's √width would.

    Dozat and Manning (2017), Deep Biaffine Attention for Neural Dependency Parsing, arXiv:1611.01734.

    Args:
        width: The length of d and of h.
    """

    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:  # type: ignore[override]
        """Score every pair.

        Args:
            dependents: d, of shape (batch, dependents, width).
            heads: h, of shape (batch, heads, width).

        Returns:
            s in float32, of shape (batch, dependents, heads).
        """
        scores = super().forward(dependents) @ heads.mT
        return scores.float() / self.in_features**0.25
