"""Benchmarks of speed, memory and quality. Each part is a module whose `generate_tables` yields (title, rows)."""
