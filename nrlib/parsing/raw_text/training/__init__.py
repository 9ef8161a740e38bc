"""Training the shipped parser, in torch. Parsing with it needs none of this."""
