"""What `export` keeps beside the fragments, so that nothing is searched for twice."""
