"""`paraph demo`: a story in the terminal, a run through a corpus, and a web page."""
