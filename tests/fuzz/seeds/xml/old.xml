<?xml version="1.0"?>
<opencv_storage>
<cascade type_id="opencv-haar-classifier">
<size>8 8</size>
<stages>
<_>
<trees>
<_>
<_>
<feature>
<rects>
<_>2 3 4 2 -1.00000000e+00</_>
<_>3 3 2 2 2.00000000e+00</_>
</rects>
<tilted>0</tilted>
</feature>
<threshold>-8.53283405e-02</threshold>
<left_node>1</left_node>
<right_node>2</right_node>
</_>
<_>
<feature>
<rects>
<_>3 2 2 3 -1.00000000e+00</_>
<_>3 3 2 1 3.00000000e+00</_>
</rects>
<tilted>0</tilted>
</feature>
<threshold>-1.48682296e-02</threshold>
<left_val>9.55056190e-01</left_val>
<right_val>-1.11111112e-01</right_val>
</_>
<_>
<feature>
<rects>
<_>2 3 3 1 -1.00000000e+00</_>
<_>3 3 1 1 3.00000000e+00</_>
</rects>
<tilted>0</tilted>
</feature>
<threshold>-3.63901332e-02</threshold>
<left_val>5.00000000e-01</left_val>
<right_val>-9.36170220e-01</right_val>
</_>
</_>
</trees>
<stage_threshold>-5.23690641e-01</stage_threshold>
<parent>-1</parent>
<next>-1</next>
</_>
<_>
<trees>
<_>
<_>
<feature>
<rects>
<_>2 3 4 2 -1.00000000e+00</_>
<_>3 3 2 2 2.00000000e+00</_>
</rects>
<tilted>0</tilted>
</feature>
<threshold>-1.32499754e-01</threshold>
<left_node>1</left_node>
<right_node>2</right_node>
</_>
<_>
<feature>
<rects>
<_>2 4 4 3 -1.00000000e+00</_>
<_>2 5 4 1 3.00000000e+00</_>
</rects>
<tilted>0</tilted>
</feature>
<threshold>-1.72138214e-04</threshold>
<left_val>-7.27272749e-01</left_val>
<right_val>8.40909064e-01</right_val>
</_>
<_>
<feature>
<rects>
<_>1 3 2 4 -1.00000000e+00</_>
<_>1 3 1 2 2.00000000e+00</_>
<_>2 5 1 2 2.00000000e+00</_>
</rects>
<tilted>0</tilted>
</feature>
<threshold>7.82074034e-02</threshold>
<left_val>-8.52272749e-01</left_val>
<right_val>6.92307711e-01</right_val>
</_>
</_>
</trees>
<stage_threshold>-1.75325200e-02</stage_threshold>
<parent>0</parent>
<next>-1</next>
</_>
</stages>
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
