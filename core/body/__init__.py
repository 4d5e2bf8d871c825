"""The skeleton, its sensor sites, and motions of it."""
