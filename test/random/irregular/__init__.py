"""Random loops whose addresses, bounds and ends depend on their data."""
