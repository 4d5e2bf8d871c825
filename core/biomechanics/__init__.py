"""Anatomical joint angles on a constrained body model."""
