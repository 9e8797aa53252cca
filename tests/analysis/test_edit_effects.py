from ..planted import find_dominant_topic


def test_effect_reports_lower_coherence_after_incorrect_move(model):
    target = find_dominant_topic(model, "b00")
    effect = model.move(["a00", "c00"], to=target).effect()
    assert effect.coherence < 0
    assert effect.log_likelihood < 0
    assert {"a00", "c00"} <= set(effect.entered[target])
    assert "a00" in effect.left[find_dominant_topic(model, "a01")]
