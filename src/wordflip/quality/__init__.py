"""Validity, fluency and grammar of edited texts."""
