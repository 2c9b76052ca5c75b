"""What the commands share, and what a process needs that runs one."""
