"""What crosses the sockets: MessagePack, one message a frame, one module for each role."""
