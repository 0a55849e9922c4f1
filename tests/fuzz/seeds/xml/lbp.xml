<?xml version="1.0"?>
<opencv_storage>
<cascade type_id="opencv-cascade-classifier">
<stageType>BOOST</stageType>
<featureType>LBP</featureType>
<height>8</height>
<width>8</width>
<stageParams>
<boostType>RAB</boostType>
<minHitRate>0.995</minHitRate>
<maxFalseAlarm>0.5</maxFalseAlarm>
<weightTrimRate>0.95</weightTrimRate>
<maxDepth>2</maxDepth>
<maxWeakCount>2</maxWeakCount>
</stageParams>
<featureParams>
<maxCatCount>256</maxCatCount>
<featSize>1</featSize>
</featureParams>
<stageNum>2</stageNum>
<stages>
<_>
<maxWeakCount>1</maxWeakCount>
<stageThreshold>-9.13093448e-01</stageThreshold>
<weakClassifiers>
<_>
<internalNodes>1 0 0 0 0 83886080 -2147483648 -2147450880 -2145386496 -2147450880 -1988100096 -1 -2 1 65809 0 25493767 25493504 -2146917445 65536 41769 8978432</internalNodes>
<leafValues>-1.00000000e+00 9.70149279e-01 -8.26086938e-01</leafValues>
</_>
</weakClassifiers>
</_>
<_>
<maxWeakCount>2</maxWeakCount>
<stageThreshold>-2.08275005e-01</stageThreshold>
<weakClassifiers>
<_>
<internalNodes>1 2 2 9502725 5308929 -2147441777 5570817 0 131584 -1574960597 2 0 -1 3 16777217 50925568 117506309 -2050162559 0 -892731254 0 -876019584 -2 -3 4 0 83886080 0 16777216 0 50331648 0 0</internalNodes>
<leafValues>9.79166687e-01 -8.46153855e-01 7.50000000e-01 -9.88505721e-01</leafValues>
</_>
<_>
<internalNodes>1 2 5 1331646301 1074283524 71303170 1342177288 1078725636 1074004992 1111638016 1073931328 0 -1 2 277938181 1347486211 -2147441777 5570817 0 131584 572522539 33554432 -2 -3 3 0 4096 65536 21299200 0 8388608 0 0</internalNodes>
<leafValues>9.79612410e-01 -9.16450024e-01 6.76212907e-01 -1.00000000e+00</leafValues>
</_>
</weakClassifiers>
</_>
</stages>
<features>
<_>
<rect>1 2 2 1</rect>
</_>
<_>
<rect>1 4 1 1</rect>
</_>
<_>
<rect>4 4 1 1</rect>
</_>
<_>
<rect>0 4 1 1</rect>
</_>
<_>
<rect>0 3 1 1</rect>
</_>
<_>
<rect>2 0 1 1</rect>
</_>
</features>
</cascade>
<haarvest>
<minScore>2.54730778e+01</minScore>
<training>
<_>
<name>"boost"</name>
<value>"real"</value>
</_>
</training>
</haarvest>
</opencv_storage>
