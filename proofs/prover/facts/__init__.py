"""What is known at one place in a proof, as polynomials of known sign. It holds no search."""
