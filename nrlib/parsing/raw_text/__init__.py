"""The shipped parser: a small network that cuts raw text into bunsetsu and finds their arcs in one pass."""
