"""The review of cases. `search` finds and ranks them in a process of its own; `review` asks."""
