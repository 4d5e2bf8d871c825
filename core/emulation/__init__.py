"""Devices in software: a log played as each kind of tracker would send it, faults included."""
