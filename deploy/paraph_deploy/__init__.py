"""Setting Paraph up under systemd and udev, and checking that it is still sound."""
