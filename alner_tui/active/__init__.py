"""Active learning: the round, its oracles and evaluators, the strategies and stopping."""
