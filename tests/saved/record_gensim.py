"""Records gensim's results for the tests, since it has no build for Python 3.15.

Run it from the repository's root under a Python that has gensim: python tests/saved/record_gensim.py
"""

import json
from collections import Counter
from pathlib import Path

import gensim
import numpy as np

generator = np.random.default_rng(0)
weights = 1 / np.arange(2, 14)
documents = [
    [
        f"{generator.choice(list('abcd'), p=mixture)}{generator.choice(12, p=weights / weights.sum()):02}"
        for _ in range(25)
    ]
    for mixture in generator.dirichlet(np.full(4, 0.1), 120)
]
dictionary = gensim.corpora.Dictionary(documents)
bags = [dictionary.doc2bow(tokens) for tokens in documents]
model = gensim.models.LdaModel(bags, 4, dictionary, passes=20, random_state=0, alpha="auto")
counts = Counter(word for tokens in documents for word in tokens)
top_words = [sorted((w for w in counts if w[0] == theme), key=lambda w: (-counts[w], w))[:10] for theme in "abcd"]
coherence = gensim.models.CoherenceModel(
    topics=top_words, texts=documents, dictionary=dictionary, coherence="c_npmi", window_size=100, processes=1
)
recorded = {
    "gensim": gensim.__version__,
    "bags": bags,
    "tfidf_bag": gensim.models.TfidfModel(bags)[bags[0]],
    "id2word": [model.id2word[index] for index in range(model.num_terms)],
    "alpha": model.alpha.tolist(),
    "eta": model.eta.tolist(),
    "topics": model.get_topics().astype(float).round(7).tolist(),
    "main_topics": [max(model[bag], key=lambda pair: pair[1])[0] for bag in bags],
    "top_words": top_words,
    "coherence": coherence.get_coherence_per_topic(),
}
Path(__file__).with_name("gensim.json").write_text(json.dumps(recorded, default=float, separators=(",", ":")))
