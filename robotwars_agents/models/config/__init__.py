"""What a model's name means: the models file, providers, parameters and keys."""
