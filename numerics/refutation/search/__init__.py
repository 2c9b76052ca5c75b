"""The search for counterexamples and witnesses. Nothing here is trusted."""
