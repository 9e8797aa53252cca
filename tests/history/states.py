"""Compares model states in tests of undo and replay."""


def capture_state(model):
    state = model.topics, model.names, model.knowledge, model.sweeps, model.alpha.tolist()
    return state + ((model.assignments.tobytes(), model.topic_word.to_numpy().tobytes()) if model.sweeps else ())


def replay_generated_code(model):
    namespace = {"corpus": model.corpus}
    exec(model.to_python(), namespace)
    return namespace["model"]
