"""A running `haarvest label`, on loopback."""

import http.client
import json
import subprocess
from urllib.parse import urlsplit

from support import BIN


class Server:
    def __init__(self, folder, *options):
        command = [BIN / "haarvest", "label", folder, "--port=0", "--no-browser", *options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().strip()
        self.url = urlsplit(self.address)

    def request(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.url.hostname, self.url.port)
        path = path if path.startswith("/") else self.url.path + path
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, text, headers or {})
        response = connection.getresponse()
        return response.status, response.read()

    def ask(self, path, body=None):
        status, text = self.request(path, body)
        assert status == 200, text
        return json.loads(text)

    def label(self, index, status, *names):
        """Gives a picture a box of each of these classes."""
        boxes = [
            {"x": 10 + 50 * i, "y": 20, "width": 40, "height": 30, "name": name, "ignored": False}
            for i, name in enumerate(names)
        ]
        path = f"sheet/{index}"
        self.ask(path, {**self.ask(path), "status": status, "boxes": boxes})

    def kill(self):
        with self.process:
            self.process.kill()
