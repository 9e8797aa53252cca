"""The saved format: an explicit schema, the archive, and migrations from earlier format versions."""
