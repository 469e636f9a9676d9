"""Input rows, records, the run folder and summaries."""
