"""Finds and names faults in sensor data."""
