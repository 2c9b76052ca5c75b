"""What a verdict rests on: a proof, or a counterexample."""
