"""Cases: findings folded by patient and event, their verdicts, and what an audit says."""
