<?xml version="1.0"?>
<opencv_storage>
<cascade type_id="opencv-cascade-classifier">
<stageType>BOOST</stageType>
<featureType>HAAR</featureType>
<height>8</height>
<width>8</width>
<stageParams>
<boostType>RAB</boostType>
<minHitRate>0.995</minHitRate>
<maxFalseAlarm>0.5</maxFalseAlarm>
<weightTrimRate>0.95</weightTrimRate>
<maxDepth>2</maxDepth>
<maxWeakCount>1</maxWeakCount>
</stageParams>
<featureParams>
<maxCatCount>0</maxCatCount>
<featSize>1</featSize>
<mode>BASIC</mode>
</featureParams>
<stageNum>2</stageNum>
<stages>
<_>
<maxWeakCount>1</maxWeakCount>
<stageThreshold>-5.23690641e-01</stageThreshold>
<weakClassifiers>
<_>
<internalNodes>1 2 0 -8.53283405e-02 0 -1 1 -1.48682296e-02 -2 -3 2 -3.63901332e-02</internalNodes>
<leafValues>9.55056190e-01 -1.11111112e-01 5.00000000e-01 -9.36170220e-01</leafValues>
</_>
</weakClassifiers>
</_>
<_>
<maxWeakCount>1</maxWeakCount>
<stageThreshold>-1.75325200e-02</stageThreshold>
<weakClassifiers>
<_>
<internalNodes>1 2 0 -1.32499754e-01 0 -1 3 -1.72138214e-04 -2 -3 4 7.82074034e-02</internalNodes>
<leafValues>-7.27272749e-01 8.40909064e-01 -8.52272749e-01 6.92307711e-01</leafValues>
</_>
</weakClassifiers>
</_>
</stages>
<features>
<_>
<rects>
<_>2 3 4 2 -1.00000000e+00</_>
<_>3 3 2 2 2.00000000e+00</_>
</rects>
<tilted>0</tilted>
</_>
<_>
<rects>
<_>3 2 2 3 -1.00000000e+00</_>
<_>3 3 2 1 3.00000000e+00</_>
</rects>
<tilted>0</tilted>
</_>
<_>
<rects>
<_>2 3 3 1 -1.00000000e+00</_>
<_>3 3 1 1 3.00000000e+00</_>
</rects>
<tilted>0</tilted>
</_>
<_>
<rects>
<_>2 4 4 3 -1.00000000e+00</_>
<_>2 5 4 1 3.00000000e+00</_>
</rects>
<tilted>0</tilted>
</_>
<_>
<rects>
<_>1 3 2 4 -1.00000000e+00</_>
<_>1 3 1 2 2.00000000e+00</_>
<_>2 5 1 2 2.00000000e+00</_>
</rects>
<tilted>0</tilted>
</_>
</features>
</cascade>
<haarvest>
<minScore>1.54215412e+01</minScore>
<training>
<_>
<name>"boost"</name>
<value>"real"</value>
</_>
</training>
</haarvest>
</opencv_storage>
