"""The language models that guide MHA and filter the genetic attack's substitutes."""
