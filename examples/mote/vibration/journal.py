@flow
def note(state: int, scores: float[3]) -> void:
    printf("%s %.4f\n", "idle" if state == 0 else "running", scores[state])
