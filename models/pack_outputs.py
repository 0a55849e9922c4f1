"""Packs a Haar model's outputs, so that it loads faster: pack_outputs.py MODEL.json, in place.

The file must be as haarvest wrote it, in version 1 of the format. No number changes.
"""

import base64
import json
import re
import struct
import sys
from pathlib import Path


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    file = Path(sys.argv[1])
    text, version, packed = file.read_text(), '"version": 1,', bytearray()
    if version not in text:
        raise SystemExit(__doc__)

    def pack(match: re.Match[str]) -> str:
        outputs = json.loads(match[1])
        packed.extend(struct.pack(f"<{len(outputs)}f", *outputs))
        return f'"outputs":{len(outputs)}'

    text = re.sub(r'"outputs":(\[.*?\])', pack, text)
    members = f'"version": 3,\n  "packed_outputs":"{base64.b64encode(packed).decode()}",'
    file.write_text(text.replace(version, members, 1))


if __name__ == "__main__":
    main()
