"""The public functions, which put the other packages together."""
