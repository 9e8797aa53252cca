import numpy as np
import pytest
import scipy
from sklearn.utils.extmath import randomized_svd

from kdlda_widgets.corpus.randomized_svd import compute_components


@pytest.mark.parametrize(("shape", "count"), [((40, 90), 8), ((90, 40), 8), ((5, 30), 5), ((30, 5), 5), ((1, 1), 1)])
def test_components_match_scikit_learn(shape, count):
    matrix = scipy.sparse.random_array(shape, density=0.7, format="csr", rng=0)
    expected = randomized_svd(matrix, count, n_iter=3, random_state=0)[2]
    np.testing.assert_allclose(compute_components(matrix, count), expected, atol=1e-10)
