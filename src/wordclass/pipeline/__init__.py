"""A tagger's components, applied in order: the internal object behind `Tagger`."""
