"""Whole jobs, each of which joins the store to the learners: simulate, label, train, predict."""
