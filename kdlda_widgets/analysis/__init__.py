"""Functions of a read-only `ModelView`. None changes a model."""
