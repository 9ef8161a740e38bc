"""The prose of HTML: `tags` finds tags and text in the source, and `reader` walks the browser's tree."""
