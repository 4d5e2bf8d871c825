"""What touches Blender's data."""
