"""Reading sensor logs, and putting them on one clock."""
