"""The prose of LaTeX.

`tokens` cuts the source as TeX does, `macros` keeps the user's definitions, `includes` opens other files, `commands` lists
what the usual commands do, and `reader` puts them together.
"""
