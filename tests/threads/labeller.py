"""Uses a labelling server from several threads at once, until it has trained a final model."""

import json
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

haarvest, folder = sys.argv[1:]
words = [haarvest, "label", folder, "--no-browser", "--effort=0.02", "--threads=2"]
server = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
address = server.stdout.readline().strip()
browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(path, body=None):
    try:
        answer = browser.open(address + path, None if body is None else json.dumps(body).encode())
    except urllib.error.HTTPError as refusal:
        assert refusal.code == 409, refusal.read()  # Another thread was first.
        return None
    return answer.read() if path.startswith("picture") else json.load(answer)


def work(user):
    turn = 0
    while (state := ask("state"))["finals"] == 0:
        assert not state["problem"], state["problem"]
        turn += 1
        index = (user + turn) % 6
        sheet = ask(f"sheet/{index}")
        # The long note makes the store so large that its own thread writes it.
        boxes = [{**box, "note": "x" * 20000} for box in sheet["boxes"]]
        ask(f"sheet/{index}", {**sheet, "boxes": boxes, "status": "done"})
        ask(f"picture/{index}")
        ask("next", {"passed": []})
        ask("class", {"name": f"class {user}"})
        if user == 0 and state["models"] > 0:
            ask("train", {})
        time.sleep(0.2)


try:
    with ThreadPoolExecutor() as users:
        list(users.map(work, range(3)))
finally:
    server.terminate()
sys.exit(server.wait())
