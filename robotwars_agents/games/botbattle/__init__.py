"""Bot Battle: everyone sees everything, and they act one at a time in a shuffled order."""
