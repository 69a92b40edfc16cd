"""The child processes in which a screen runs the engine, so that no key waits for a model."""
