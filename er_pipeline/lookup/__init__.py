"""Looking new records up in a finished run."""
