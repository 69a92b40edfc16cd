"""What a review of cases keeps: verdicts, merged names and audits, and its findings as a cache."""
