import inspect

import pytest

import kdlda_widgets as kd


@pytest.mark.parametrize("model_class", [kd.TopicModel, kd.DeltaLDA])
def test_every_registered_edit_is_public_method(model_class):
    public_methods = {name for name, _ in inspect.getmembers(model_class, inspect.isfunction) if name[0] != "_"}
    assert {"merge", "rename"} <= set(model_class.edit_registry) <= public_methods
