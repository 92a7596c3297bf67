"""ALIAS (Sarawagi and Bhamidipaty): a committee of classifiers picks the pairs worth asking about."""
