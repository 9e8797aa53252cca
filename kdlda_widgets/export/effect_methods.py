"""The sentences of a methods section on covariate effects."""

import pandas as pd

from .._formatting import format_count


def describe_effects(effects: pd.DataFrame) -> str:
    if not isinstance(effects, pd.DataFrame) or "formula" not in (details := effects.attrs):
        raise ValueError("effects must be the table that estimate_effects or check_effects returns.")
    method = "least squares" if details["weights"] is None else f"least squares weighted by {details['weights']}"
    references = " and ".join(f"{level} as the reference for {name}" for name, level in details["references"].items())
    draws = (
        f"Shares were averaged over {details['draws']} samples of the topic assignments, and the variance of the "
        "estimates between samples was added to theirs."
    )
    sentences = [
        f"Each topic's share of a document was regressed on {details['formula']} by {method} (statsmodels; "
        f"{format_count(details['documents'], 'document')}{references and f', with {references}'}).",
        f"Standard errors are from the jackknife (CRV3) over {details['units']}, and tests and 95% intervals use t "
        "distributions with degrees of freedom from the effective number of these.",
        draws if details["draws"] else "The topic proportions were taken as fixed.",
        "For each term, p-values were adjusted over the topics by Benjamini and Hochberg's method.",
    ]
    if "seeds" in details:
        sentences.append(
            f"An effect is said to hold if its adjusted p-value is below 0.05, and the matching topic has a significant "
            f"effect of the same sign in most of {format_count(details['seeds'], 'fit')} from other seeds."
        )
    return " ".join(sentences)
