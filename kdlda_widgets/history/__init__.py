"""Undo, locking, replay, generated code and the journal: what every editable model shares."""
