"""From a conjecture to its lemmas, and from each lemma to base cases and a step."""
