"""The thin I/O beneath the decoders."""
