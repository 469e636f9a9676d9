"""wordflip."""
