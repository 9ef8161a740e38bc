"""From a document to its sentences, each with its place in the source.

`sources` is the way in. A reader (`latex`, `markdown`, `html`, `notebook`, `tables` or `plain`) turns a file into
`pieces` of prose, and names the regions that it leaves out. `sentences` and `lines` cut the prose, and `placing` traces
each sentence back to its file. Last, `ledger` checks that every Japanese character went one way or the other.
"""
