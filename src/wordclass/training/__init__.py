"""From a corpus to a tagger. No other package contains training code."""
