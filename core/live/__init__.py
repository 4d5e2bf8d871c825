"""Capture from running trackers."""
