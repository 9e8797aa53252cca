"""The methods paragraph of a paper."""

import pandas as pd

from .._formatting import format_count
from .._version import __version__
from ..corpus import Corpus
from ..corpus.pruning import TOO_RARE
from ..history.undo import Step
from ..knowledge import Audit
from ..model import TopicModel
from ..model.state import WARMUP_SWEEPS
from .code_methods import describe_audit, describe_coding
from .effect_methods import describe_effects


def _describe_preprocessing(corpus: Corpus) -> str:
    settings = corpus.preprocessing
    if settings.source != "texts":
        return f"It was given as {settings.source} and used unchanged."
    stop_words = {None: "no stop words were removed", "custom": "a custom list of stop words was removed"}
    rare_count = len(corpus.dropped.get(TOO_RARE, ()))
    tokenizing = [
        settings.passage_length and f"cut into passages of about {settings.passage_length} words",
        "tokenised by a custom tokenizer" if settings.custom_tokenizer else "split into Unicode words, without numbers",
        settings.lowercase and "case-folded",
        settings.lemma_languages and "lemmatised with Simplemma",
    ]
    pruning = [
        settings.phrases and f"{format_count(len(settings.phrases), 'phrase')} counted as single words",
        stop_words.get(settings.stop_words, f"{str(settings.stop_words).title()} stop words were removed"),
        settings.extra_stop_words and f"so were {', '.join(settings.extra_stop_words)}",
        settings.synonyms and ", ".join(f"{variant} counted as {term}" for variant, term in settings.synonyms.items()),
        settings.negators and "a negator and the word after it counted as one term",
        rare_count
        and f"{format_count(rare_count, 'word')}, each in fewer than {settings.min_df} documents, were dropped",
        settings.keep_words and f"{', '.join(settings.keep_words)} were always kept",
        settings.max_df is not None and f"words in more than {settings.max_df:,} documents were dropped",
    ]
    return (
        "; ".join([f"Texts were {', '.join(map(str, filter(None, tokenizing)))}", *map(str, filter(None, pruning))])
        + "."
    )


def _describe_step(step: Step) -> str:
    """A label shortens long lists of words, which a methods section must give in full."""
    lists = [", ".join(value) for value in step.arguments if isinstance(value, list)]
    lists += [repr(value) for value in step.arguments if step.method == "add" and " more" in step.label]
    return step.label + "".join(f" [{words}]" for words in lists if words not in step.label)


def methods(model: TopicModel, effects: pd.DataFrame | None = None) -> str:
    """A paragraph on the preprocessing, the settings, every edit, the codes and their audited accuracy.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    effects : DataFrame, optional
        From `estimate_effects` or `check_effects`. The regression is then described, and codes only if they were audited.
    """
    with model.read_view() as view:
        corpus, settings = model.corpus, model.settings
        steps = [step for step in model.steps if step.method != "record_audit"]
        alpha = (
            "an asymmetric α learnt by Minka's fixed-point iteration"
            if settings["alpha"] is None
            else f"α = {settings['alpha']}"
        )
        method = "collapsed Gibbs sampling" + ", followed by MAP estimation by mirror descent" * (model.method == "map")
        start = ", starting from imported topic assignments" if settings["start"] else ""
        if view.inherited_row_count:
            start = f", on the first {view.inherited_row_count:,} documents and then, from those topics, on all"
            if labels := settings["start"].edit_labels:
                start += f"; before that it was guided by these edits: {'; '.join(labels)}"
        if view.uses_warmup and not corpus.embeddings:
            start = f"; the first {WARMUP_SWEEPS} sweeps use larger priors and, unless guided, spare topics that are then merged"
        if view.prior.uses_embeddings:
            source = corpus.require_embeddings().source
            alpha = (
                f"an α for each document derived from its embedding (from {source}) and any examples and descriptions"
            )
        describes_codes = effects is None or bool(Audit.select(view.knowledge))
        unedited = "It was not edited since." if view.inherited_row_count else "It was not edited."
        edits = "; ".join(
            f"({index}) after sweep {step.sweep:,}, {_describe_step(step)}" for index, step in enumerate(steps, 1)
        )
        return " ".join([
            f"The corpus has {len(corpus):,} documents, {corpus.n_tokens:,} tokens and {len(corpus.vocabulary):,} words.",
            _describe_preprocessing(corpus),
            f"Latent Dirichlet allocation with {format_count(settings['n_topics'], 'topic')}, {alpha} and β = {model.beta:g}"
            f" was fitted with kdlda_widgets {__version__} by {method}"
            f" ({format_count(model.sweeps, 'sweep')}, seed {settings['seed']}){start}.",
            f"It was guided by {format_count(len(steps), 'edit')}: {edits}." if steps else unedited,
            f"The final model has {format_count(model.n_topics, 'topic')}, with a mean NPMI coherence of "
            f"{model.coherence().mean():.3f}"
            f" over their top ten words and a log-likelihood of {model.log_likelihood():.3f} per token.",
            *([describe_coding(view), describe_audit(view, model.steps)] if describes_codes else []),
            *([] if effects is None else [describe_effects(effects)]),
        ])  # fmt: skip
