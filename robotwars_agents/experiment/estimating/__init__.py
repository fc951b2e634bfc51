"""What a run is likely to cost: for a dry run, from a pilot, and against its cap."""
