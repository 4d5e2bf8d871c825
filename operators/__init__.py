"""Blender operators."""
