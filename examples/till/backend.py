"""Keeps the key, and gets its page a ticket for each sale. A real one checks the cashier first."""

import os
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

TERMINAL, KEY = os.environ["TERMINAL"], Path(os.environ["KEY_FILE"]).read_text().strip()


class Till(SimpleHTTPRequestHandler):
    def do_POST(self):
        sale = self.rfile.read(int(self.headers["Content-Length"]))
        asked = Request(f"{TERMINAL}/v1/tickets", sale, {"Authorization": f"Bearer {KEY}"})
        try:
            issued = urlopen(asked)
        except HTTPError as refusal:
            issued = refusal
        self.wfile.write(f"HTTP/1.0 {issued.status} \r\nTerminal: {TERMINAL}\r\n\r\n".encode())
        self.wfile.write(issued.read())


os.chdir(Path(__file__).parent)
HTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8000"))), Till).serve_forever()
