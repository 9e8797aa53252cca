import pytest
from hypothesis import HealthCheck, Phase, settings

import kdlda_widgets as kd

from .planted import generate_corpus

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=1500, phases=[Phase.generate])
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--gestures", type=int, default=100, help="the number of random gestures in the browser stress test"
    )


@pytest.fixture(autouse=True)
def isolate_journal_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("KDLDA_JOURNAL_DIR", str(tmp_path / "journal"))


@pytest.fixture(scope="session")
def corpus():
    return generate_corpus()


@pytest.fixture
def model(corpus):
    """A fitted model that has recovered the six planted topics."""
    model = kd.TopicModel(corpus, 6, seed=1).fit(80)
    assert len({words[0] for words in model.summary()["words"]}) == 6
    return model
