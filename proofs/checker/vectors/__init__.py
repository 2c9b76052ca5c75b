"""The rules for theorems about vectors. Read: timeline, atoms, means, expansion, facts, links."""
