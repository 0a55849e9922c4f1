"""Trains and detects with an installed module, in the demo's folder."""

import haarvest

model = haarvest.train("train/annotations.txt", "backgrounds")
result = model.evaluate("test/annotations.txt")
assert result.recall >= 0.9, result
assert model.detect("test/1.jpg")
stock = haarvest.CascadeClassifier(haarvest.data.haarcascades + "haarcascade_eye.xml")
assert stock.getOriginalWindowSize() == (20, 20)
print(haarvest.__file__, result)
