"""Files, downloads, saved models and the cache of trained stages."""
