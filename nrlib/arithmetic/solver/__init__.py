"""Our addition to the thesis: a network that works a problem step by step."""
