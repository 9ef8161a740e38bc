"""The prose of Markdown: `blocks` walks the blocks that markdown-it finds with the `rules` for dialects, and `inline` reads their text."""
