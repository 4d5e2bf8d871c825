"""From sensor frames to bone frames."""
