"""Defining, training and exporting the networks. The only package that imports torch."""
