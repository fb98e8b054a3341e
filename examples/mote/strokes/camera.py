# Stands in for a camera: a row, a column and the two diagonals by turns.
SIDE: const int = 6
frame: int
seed: uint32_t = 7

def on_stroke(row: int, column: int) -> boolean:
    kind: int = frame % 4
    if kind == 0:
        return row == frame / 4 % SIDE
    elif kind == 1:
        return column == frame / 4 % SIDE
    elif kind == 2:
        return row == column
    return row + column == SIDE - 1

@flow
def capture() -> void:
    pixels: uint8_t[SIDE * SIDE]
    for row in range(SIDE):
        for column in range(SIDE):
            seed = seed * 1664525 + 1013904223
            pixels[row * SIDE + column] = (seed >> 26) + (190 if on_stroke(row, column) else 0)
    frame += 1
    next(pixels)
