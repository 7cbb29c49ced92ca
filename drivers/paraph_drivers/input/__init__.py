"""The kernel's input events (evdev), from pens and touchscreens."""
