"""From a motion to the bones of any humanoid rig."""
