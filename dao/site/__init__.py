"""Compiles runs into a static site."""
