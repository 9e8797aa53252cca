"""A LaTeX table of topics."""

from ..analysis.code_counts import compute_document_shares
from ..model import TopicModel

_COMMANDS = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"\\text{name}{{}}" for character, name in _COMMANDS.items()}
    | dict.fromkeys("\n\r", " ")
)


def to_latex(model: TopicModel, n: int = 8) -> str:
    """A `tabular` of the topics with their shares of tokens and of documents, which needs no LaTeX package.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    n : int
        The number of words for each topic.
    """
    with model.read_view() as view:
        top_words, shares, names = view.get_top_words(n), model.shares, view.names
        documents = compute_document_shares(view).map(lambda share: f"{100 * share:.1f}\\%", na_action="ignore")
    rows = [
        f"{topic} & {names.get(topic, '').translate(_ESCAPES)} & "
        f"{100 * shares[topic]:.1f}\\% & {documents.dropna().get(topic, '')} & {', '.join(words).translate(_ESCAPES)} \\\\"
        for topic, words in top_words.items()
    ]
    header = [
        r"\begin{tabular}{rlrrp{0.4\linewidth}}",
        r"\hline",
        r"Topic & Name & Share of tokens & Share of documents & Top words \\",
        r"\hline",
    ]
    return "\n".join([*header, *rows, r"\hline", r"\end{tabular}"]) + "\n"
