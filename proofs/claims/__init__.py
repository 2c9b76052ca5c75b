"""From a study's claim to the conjecture that is decided, under each reading of the study."""
