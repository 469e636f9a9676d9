"""Lexicons, and the space of allowed edits for one text."""
