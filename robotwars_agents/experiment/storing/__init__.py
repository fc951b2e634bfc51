"""Where matches and results are kept: an experiment's folder, and a cache."""
