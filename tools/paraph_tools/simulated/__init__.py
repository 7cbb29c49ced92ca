"""Stand-ins for hardware, which the capture daemon cannot tell from the real thing."""
