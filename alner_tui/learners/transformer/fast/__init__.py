"""Fast paths for a processor. Where one cannot run, the usual float code does the same job."""
