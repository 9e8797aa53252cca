"""Reading files and DataFrame-like inputs, and writing files atomically. Nothing here knows about models."""
