"""OpenCV's stock cascades, Haar and LBP, if the build found them. Their terms lie beside them."""

import os

#: Their folder. It ends in a separator, as cv2.data.haarcascades does.
haarcascades: str = os.path.join(os.path.dirname(os.path.abspath(__file__)), "")
