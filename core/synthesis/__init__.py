"""From a motion to what body-worn sensors would have measured."""
