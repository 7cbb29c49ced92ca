"""The capture daemon: finds pads, buffers a signature and sends it."""
