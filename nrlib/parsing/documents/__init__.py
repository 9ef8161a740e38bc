"""From a document to its sentences, each with its place in the source."""
