"""The first-order rule language. See docs/rules.md for its syntax and semantics.

A rule passes through these modules in order:

1. `parsing` converts its text to a syntax tree (`syntax`).
2. `sorts` infers the sort of each variable, and `connectivity` rejects variables that are unrelated to any Z atom.
3. `binding` resolves its names in a `GroundingContext` (`context`), giving a formula over arrays (`formulas`).
4. `groundings` indexes the groundings of that formula, and enumerates or samples them.
5. `reduction` converts the formula, if possible, to factors (`counting`) that the Gibbs sampler evaluates exactly.

`english` formats a syntax tree as a sentence.

Z(i, t), the topic assignment, is the only latent predicate; all others are *observed*. A grounding is *trivial* if
its observed atoms alone determine its truth value. A token's *position* is its index in the corpus. A *topic column*
is a topic's index in `GroundingContext.topics`, as opposed to its id.
"""
