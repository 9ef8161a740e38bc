"""The prose of LaTeX.

`lexer` cuts the source into `tokens` as TeX does, and `reader` takes them from a `queue`. It asks `commands` what the
usual commands do, `macros` what the user defined, and `arguments` what an unknown command shows. `formulas`, `layout`
(tables and floats) and `files` each read their own constructs.
"""
