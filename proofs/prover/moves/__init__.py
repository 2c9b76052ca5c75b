"""The search for the sign of a polynomial. Each kind of move is a module, listed in `search`."""
