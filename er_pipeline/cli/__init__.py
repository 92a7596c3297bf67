"""The `er` command."""
