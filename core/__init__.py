"""Everything that works without Blender."""
