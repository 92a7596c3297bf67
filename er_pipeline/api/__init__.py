"""What a Python user calls. The command line is a thin layer over it."""
