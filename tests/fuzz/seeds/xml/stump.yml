%YAML:1.0
cascade: !!opencv-cascade-classifier
  stageType: BOOST
  featureType: HAAR
  height: 9
  width: 9
  stages:
    - stageThreshold: -1.
      weakClassifiers:
        - internalNodes: [ 0, -1, 0, 0.5 ]
          leafValues: [ -1., 1. ]
  features:
    - rects:
        - [ 0, 0, 4, 4, -1. ]
        - [ 0, 0, 2, 4, 2. ]
      tilted: 0
