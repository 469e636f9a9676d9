"""Runs as people read them: terminal, HTML and exports."""
