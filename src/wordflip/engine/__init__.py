"""The one loop that batches, caches, counts and re-checks."""
