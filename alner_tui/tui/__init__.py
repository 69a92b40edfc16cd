"""The dashboard, the labeller and what they share."""
