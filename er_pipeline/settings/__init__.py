"""The typed model of `er.toml`."""
