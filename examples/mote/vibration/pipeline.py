# Watches a motor: filters its vibration, sums up each window, and tells what state it is in.
[
    sensor.sample,
    lowpass.smooth,
    features.extract,
    classifier.decide,
    [alarm.ring_bell],
    [journal.note],
]
