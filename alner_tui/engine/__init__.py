"""The active-learning loop, and its simulation on gold labels."""
