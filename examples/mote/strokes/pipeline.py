# Tells which way a stroke runs in a noisy 6 by 6 picture, with a network of three layers.
[camera.capture, network.infer, display.show]
