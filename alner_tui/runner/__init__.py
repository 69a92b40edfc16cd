"""The one place that joins the engine and the store."""
