"""Motions from other programs' files, for synthesis, training and scoring."""
