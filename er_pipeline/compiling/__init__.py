"""Where compiled kernels are kept, and how a first run gets them sooner."""
