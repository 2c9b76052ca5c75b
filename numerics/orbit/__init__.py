"""The terms of a recurrence: step by step, and at far horizons."""
