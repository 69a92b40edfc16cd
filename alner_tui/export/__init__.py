"""Files for people outside the project: results, the report, and a model with its card."""
