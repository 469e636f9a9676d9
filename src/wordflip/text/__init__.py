"""Words with offsets, tags, inflection and edits. Imports nothing else of wordflip."""
