"""What the terminal and the desk share as loopback web servers."""
