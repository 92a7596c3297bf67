"""Accuracy against a known truth."""
