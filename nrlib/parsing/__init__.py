"""Yoshida and Matsuzaki's study: dependency parsing of Japanese math text."""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so work that needs no model never imports torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
