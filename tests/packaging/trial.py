"""Trains and runs a colour model with an installed module, in the folder that trial.sh leaves."""

import os

import haarvest

os.chdir("practice")

haarvest.train("colour", effort=0.1, output="from-python.json")
model = haarvest.load("from-python.json")
result = model.evaluate("colour")
assert result.map50 >= 0.9, result
assert set(model.classes) == {"ahead", "light", "stop"}
assert model.detect("colour/test/1.jpg")[0].class_name in model.classes
assert len(list(model.detect_all("hidden.mp4"))) == 20
assert haarvest.to_gray("hidden.heic").shape == (360, 480)
assert os.path.exists(haarvest.data.haarcascades + "LICENSE")
stock = haarvest.CascadeClassifier(haarvest.data.haarcascades + "haarcascade_eye.xml")
assert stock.getOriginalWindowSize() == (20, 20)
print(haarvest.__file__, result)
