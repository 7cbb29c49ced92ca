"""The running verifier: sockets, pads and open requests."""
