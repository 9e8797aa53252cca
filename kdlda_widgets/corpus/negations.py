"""Joins a negator and the word that it negates into one term, such as "not helpful"."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from .tokens import CLAUSE_BREAK, Array, Tokens

_MAX_DISTANCE = 4  # as in "not at all very helpful"
_ENGLISH_CONTRACTIONS = (
    "ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't shouldn't wasn't weren't "
    "won't wouldn't"
)
# By language: the prefix of a negated term, and the other words that give that prefix.
_NEGATORS = {
    "english": {
        "not": f"cannot n't nothing nobody neither nor {_ENGLISH_CONTRACTIONS} {_ENGLISH_CONTRACTIONS.replace("'", '')}",
        "no": "without",
        "never": "",
    },
    "german": {"nicht": "nichts niemand", "kein": "keine keinen keinem keiner keines ohne", "nie": "niemals"},
    "french": {"pas": "rien", "jamais": "", "sans": "aucun aucune"},
    "spanish": {"no": "ni", "nunca": "jamás", "sin": "ningún ninguna"},
    "italian": {"non": "", "senza": "nessun nessuna"},
    "portuguese": {"não": "nem", "nunca": "", "sem": "nenhum nenhuma"},
    "dutch": {"niet": "", "geen": "zonder", "nooit": ""},
    "swedish": {"inte": "ej", "ingen": "inget inga utan", "aldrig": ""},
    "danish": {"ikke": "", "ingen": "intet uden", "aldrig": ""},
    "norwegian": {"ikke": "", "ingen": "uten", "aldri": ""},
    "polish": {"nie": "", "bez": ""},
    "russian": {"не": "", "нет": "без"},
    "ukrainian": {"не": "", "немає": "без"},
}
# Prefixes whose negator follows the verb, as in "ne fonctionne pas" and "funktioniert nicht".
_POSTVERBAL_PREFIXES = ("pas", "jamais", "nicht", "niet", "inte", "ikke")
_CONJUNCTIONS = "and but because if when und oder aber sondern weil et ou mais y pero ma maar men eller ale но"
_SCOPE_ENDS = frozenset([*_CONJUNCTIONS.split(), "only", "just", "nur", "seulement", "solo"])


def get_negators(languages: Iterable[str]) -> dict[str, str]:
    """Map each negator of `languages` to the prefix of its terms."""
    negators = {
        word: prefix
        for language in reversed(list(languages))
        for prefix, words in _NEGATORS.get(language, {}).items()
        for word in (prefix, *words.split())
    }
    if not negators:
        raise ValueError(
            f"negations=True knows the negators of {', '.join(_NEGATORS)}, but the texts are in "
            f"{', '.join(languages)}. Pass a list of the words that precede what they negate."
        )
    return negators


def join_negations(tokens: Tokens, negators: Mapping[str, str], function_words: Collection[str]) -> Tokens:
    """Join each negator with the next content word of its clause, skipping `function_words`.

    A postverbal negator that has no such word joins the previous one.
    """
    forms, codes = np.array([form.casefold() for form in tokens.forms], object), tokens.codes
    is_negator = np.array([form in negators for form in forms], bool)
    is_skipped = np.array([form in function_words for form in tokens.forms], bool)
    ends_scope = is_negator | np.array([form in _SCOPE_ENDS for form in forms], bool) | ((forms == "") & ~is_skipped)
    continues, starts = tokens.find_continuations(CLAUSE_BREAK), np.flatnonzero(is_negator[codes])

    def find_targets(starts: Array, step: int) -> Array:
        """Two rows: the positions of the negators that have a content word in direction `step`, and of those words."""
        pairs = []
        for offset in range(step, step * (_MAX_DISTANCE + 1), step):
            starts = starts[continues[starts + offset + (step < 0)]]
            starts = starts[~ends_scope[codes[starts + offset]]]
            skips = is_skipped[codes[starts + offset]]
            pairs.append([starts[~skips], starts[~skips] + offset])
            starts = starts[skips]
        return np.hstack(pairs)

    prefixes = np.array([negators[form] for form in forms[codes[starts]]], object)
    next_forms = np.where(continues[starts + 1], forms[codes.take(starts + 1, mode="clip")], ".")
    forward = find_targets(starts[(prefixes != "no") | (next_forms != "")], 1)  # "room no 12" negates nothing
    is_postverbal = np.isin(prefixes, _POSTVERBAL_PREFIXES) & ~np.isin(next_forms, ["nur", "seulement"])
    backward = find_targets(np.setdiff1d(starts[is_postverbal], forward[0]), -1)
    starts, targets = np.hstack([forward, backward[:, ~np.isin(backward[1], forward[1])]])
    terms = [
        f"{negators[forms[first]]} {tokens.forms[second]}" for first, second in codes[[starts, targets]].T.tolist()
    ]
    return tokens.join_runs(np.minimum(starts, targets), np.maximum(starts, targets), terms, np.arange(starts.size))
