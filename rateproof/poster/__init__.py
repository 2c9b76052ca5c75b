"""What `classes` reports: old and new bounds on γ_t, and what they say of one problem."""
