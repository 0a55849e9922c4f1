"""Gives the trained face model its final thresholds: face_thresholds.py MODEL.json, in place.

Training spares every window on a face. A detection's score comes from its few best windows, which
do well from the first learner on, so the early thresholds can rise at little loss. The numbers were
chosen on the validation pictures that README.md names.
"""

import json
import sys
from pathlib import Path

# The least threshold after the first learner, and by how much less each later one may be.
FIRST_FLOOR, FLOOR_FALL = -0.45, 0.05
# Training's own choice is higher, since its backgrounds hold parts of faces.
MIN_SCORE = 70
# With more, the coarse search is faster. With these it loses 2 of 1,256 validation faces.
COARSE_STAGES = 280


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    file = Path(sys.argv[1])
    model = json.loads(file.read_text())
    for number, stage in enumerate(model["stages"]):
        stage["threshold"] = max(stage["threshold"], FIRST_FLOOR - FLOOR_FALL * number)
    model["min_score"] = MIN_SCORE
    model["coarse_stages"] = COARSE_STAGES
    model["training"]["recalibrated"] = "by models/face_thresholds.py"
    file.write_text(json.dumps(model))


if __name__ == "__main__":
    main()
