"""Building the starter model that alner ships. `python -m starter.build --help` says how."""
