@flow
def ring_bell(summary: float[4]) -> void:
    printf("rattling %.4f %.4f\n", summary[0], summary[3])
