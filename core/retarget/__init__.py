"""Putting a motion on any humanoid rig, and turning it into clean curves."""
