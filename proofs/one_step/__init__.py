"""The search for the proof of one relation between vectors, such as a descent lemma."""
