"""Looks for gold that is doubtful, and for passes that are luck."""
