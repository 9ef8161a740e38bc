"""The prose of Markdown.

`blocks` walks what markdown-it finds with the rules of `containers`, `paragraphs` and `pipe_tables`, and `inline` reads
the text of each block.
"""
