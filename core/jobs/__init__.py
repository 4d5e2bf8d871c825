"""Converting many logs at once."""
