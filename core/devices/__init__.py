"""Wire protocols of trackers, and their emulators."""
