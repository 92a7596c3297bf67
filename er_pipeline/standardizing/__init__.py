"""Field types, cleaning and encodings."""
