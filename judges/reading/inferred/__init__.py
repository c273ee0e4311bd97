"""Reads a home-made file by its mapping, or else by the table of names."""
