"""The paper's model: an encoder, four formula representations, MLM and the biaffine scorer."""
