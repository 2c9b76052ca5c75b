"""The arithmetics that run a checklist over a job: each module has `sweep_points`."""
