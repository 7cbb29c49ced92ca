"""The terminal: signer page, HTTP API, badge reader and relay."""
