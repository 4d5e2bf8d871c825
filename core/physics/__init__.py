"""Rigid-body dynamics that turn poses into grounded motion."""
