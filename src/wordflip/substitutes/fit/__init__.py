"""Word fit: which of the lexicon's proposals suit their context. Needs no victim."""

from wordflip.substitutes.fit.selection import WordFit

__all__ = ["WordFit"]
