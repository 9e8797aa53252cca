"""Numba kernels for Gibbs sampling and MAP inference. Inputs and outputs are NumPy arrays only.

Start with `sampler.Sampler`, which owns the arrays, and `sweep`, which draws the topics. Kernels do not check indices.

Terms used throughout:

column
    A topic's index in the count tables. `Constraints` maps topic ids to columns. Inside kernels, `topic` is a column.
row_width
    The number of topics rounded up to a multiple of `vectors.LANES`. A flat table stores its rows consecutively, so
    row r starts at offset r * row_width.
token class
    The tokens to which all knowledge applies identically. They share one row of factors.
closure
    A connected component of the must-link graph.
vertex, component
    Of the cannot-link graph. A vertex combines the words and closures that have identical cannot-links.
part, block
    Documents and words are each partitioned into `n_parts` parts. A block is the tokens of one pair of parts.
window, group
    A thread unpacks a block one window at a time, and samples a window one group at a time. The tokens of a group
    are removed from the counts together and drawn from the same counts.
"""
