@flow
def show(probabilities: float[4]) -> void:
    best: int = argmax(probabilities)
    printf("%c %.4f\n", "-|\\/"[best], probabilities[best])
