"""Conclusions, and the checks that they must survive. Whatever says that one critic is ahead asks here."""
