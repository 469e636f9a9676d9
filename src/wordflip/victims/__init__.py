"""Adapters from users' models to one protocol: texts in, probabilities out."""
