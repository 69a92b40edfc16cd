"""Span matching, scores, cost and statistics."""
