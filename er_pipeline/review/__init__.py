"""The labelling page: a local web server around a `Session` and the judgement store."""
