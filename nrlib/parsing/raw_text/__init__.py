"""The shipped parser: a small network that cuts raw text into bunsetsu and finds their arcs in one pass.

A BERT reads a sentence's subwords (`features.py`, `vocabulary.py`). For each it gives the logit that a bunsetsu starts
there, and five vectors, its *roles*: one as a head, and one as a dependent under each of the four labels. A bunsetsu's
roles are the sums of its subwords'. The score of the arc from bunsetsu i to a later one j is

    s(i, j, label) = dependent[i, label] · head[j] / √ROLE_WIDTH + bias[min(j − i, MAX_DISTANCE), label]

and `decoding.py` takes the best tree; `arcs.py` does so for a long sentence in parts. `training/network.py` is the
network in torch, and `onnx_network.py` runs it.
"""

ROLE_WIDTH = 96
MAX_DISTANCE = 12  # longer arcs share this distance's bias
MAX_POSITIONS = 256  # subwords that the network can read at once, with the opening and closing tokens
