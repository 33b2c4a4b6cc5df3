* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME sps
ROWS
 N  errors
 L  c_u_side_1(1_0)_
 L  c_u_side_1(1_1)_
 L  c_u_side_1(1_2)_
 L  c_u_side_1(1_4)_
 L  c_u_side_1(1_7)_
 L  c_u_side_1(2_0)_
 L  c_u_side_1(2_1)_
 L  c_u_side_1(2_2)_
 L  c_u_side_1(2_4)_
 L  c_u_side_1(2_7)_
 G  c_l_side_2(1_3)_
 G  c_l_side_2(1_5)_
 G  c_l_side_2(1_6)_
 G  c_l_side_2(2_3)_
 G  c_l_side_2(2_5)_
 G  c_l_side_2(2_6)_
 L  c_u_pure_1(1_0)_
 L  c_u_pure_1(1_1)_
 L  c_u_pure_1(1_2)_
 L  c_u_pure_1(1_4)_
 L  c_u_pure_1(1_7)_
 L  c_u_pure_2(1_3)_
 L  c_u_pure_2(1_5)_
 L  c_u_pure_2(1_6)_
 L  c_u_leaf_1(1_0)_
 L  c_u_leaf_1(1_1)_
 L  c_u_leaf_1(1_2)_
 L  c_u_leaf_1(1_4)_
 L  c_u_leaf_1(1_7)_
 L  c_u_leaf_2(1_3)_
 L  c_u_leaf_2(1_5)_
 L  c_u_leaf_2(1_6)_
 L  c_u_ends_or_goes_on(1_0)_
 L  c_u_ends_or_goes_on(1_1)_
 L  c_u_ends_or_goes_on(1_2)_
 L  c_u_ends_or_goes_on(1_3)_
 L  c_u_ends_or_goes_on(1_4)_
 L  c_u_ends_or_goes_on(1_5)_
 L  c_u_ends_or_goes_on(1_6)_
 L  c_u_ends_or_goes_on(1_7)_
 E  c_e_normalisation_
COLUMNS
     x(1_0) c_u_side_1(1_0)_ -1.4237369936287485
     x(1_0) c_u_side_1(1_1)_ -0.66441059702674932
     x(1_0) c_u_side_1(1_2)_ -0.28474739872574972
     x(1_0) c_u_side_1(1_4)_ 1.6135685927792482
     x(1_0) c_u_side_1(1_7)_ -1.0440737953277488
     x(1_0) c_l_side_2(1_3)_ 0.47457899787624946
     x(1_0) c_l_side_2(1_5)_ 1.2339053944782488
     x(1_0) c_l_side_2(1_6)_ 0.094915799575249898
     x(1_0) c_e_normalisation_ 1
     x(1_1) c_u_side_1(1_0)_ -1.0539479888199821
     x(1_1) c_u_side_1(1_1)_ 0.070263199254665468
     x(1_1) c_u_side_1(1_2)_ -1.4286850515115312
     x(1_1) c_u_side_1(1_4)_ -0.30447386343688371
     x(1_1) c_u_side_1(1_7)_ 0.63236879329198925
     x(1_1) c_l_side_2(1_3)_ -0.67921092612843281
     x(1_1) c_l_side_2(1_5)_ 1.569211450020862
     x(1_1) c_l_side_2(1_6)_ 1.1944743873293129
     x(1_1) c_e_normalisation_ 1
     x(2_0) c_u_side_1(2_0)_ -1.4237369936287485
     x(2_0) c_u_side_1(2_1)_ -0.66441059702674932
     x(2_0) c_u_side_1(2_2)_ -0.28474739872574972
     x(2_0) c_u_side_1(2_4)_ 1.6135685927792482
     x(2_0) c_u_side_1(2_7)_ -1.0440737953277488
     x(2_0) c_l_side_2(2_3)_ 0.47457899787624946
     x(2_0) c_l_side_2(2_5)_ 1.2339053944782488
     x(2_0) c_l_side_2(2_6)_ 0.094915799575249898
     x(2_0) c_e_normalisation_ 1
     x(2_1) c_u_side_1(2_0)_ -1.0539479888199821
     x(2_1) c_u_side_1(2_1)_ 0.070263199254665468
     x(2_1) c_u_side_1(2_2)_ -1.4286850515115312
     x(2_1) c_u_side_1(2_4)_ -0.30447386343688371
     x(2_1) c_u_side_1(2_7)_ 0.63236879329198925
     x(2_1) c_l_side_2(2_3)_ -0.67921092612843281
     x(2_1) c_l_side_2(2_5)_ 1.569211450020862
     x(2_1) c_l_side_2(2_6)_ 1.1944743873293129
     x(2_1) c_e_normalisation_ 1
     b(1) c_u_side_1(1_0)_ -1
     b(1) c_u_side_1(1_1)_ -1
     b(1) c_u_side_1(1_2)_ -1
     b(1) c_u_side_1(1_4)_ -1
     b(1) c_u_side_1(1_7)_ -1
     b(1) c_l_side_2(1_3)_ -1
     b(1) c_l_side_2(1_5)_ -1
     b(1) c_l_side_2(1_6)_ -1
     b(2) c_u_side_1(2_0)_ -1
     b(2) c_u_side_1(2_1)_ -1
     b(2) c_u_side_1(2_2)_ -1
     b(2) c_u_side_1(2_4)_ -1
     b(2) c_u_side_1(2_7)_ -1
     b(2) c_l_side_2(2_3)_ -1
     b(2) c_l_side_2(2_5)_ -1
     b(2) c_l_side_2(2_6)_ -1
     z(1_0) c_u_side_1(1_0)_ -100
     z(1_0) c_u_pure_1(1_0)_ 1
     z(1_0) c_u_ends_or_goes_on(1_0)_ 1
     z(1_1) c_u_side_1(1_1)_ -100
     z(1_1) c_u_pure_1(1_1)_ 1
     z(1_1) c_u_ends_or_goes_on(1_1)_ 1
     z(1_2) c_u_side_1(1_2)_ -100
     z(1_2) c_u_pure_1(1_2)_ 1
     z(1_2) c_u_ends_or_goes_on(1_2)_ 1
     z(1_3) c_l_side_2(1_3)_ 100
     z(1_3) c_u_pure_2(1_3)_ 1
     z(1_3) c_u_ends_or_goes_on(1_3)_ 1
     z(1_4) c_u_side_1(1_4)_ -100
     z(1_4) c_u_pure_1(1_4)_ 1
     z(1_4) c_u_ends_or_goes_on(1_4)_ 1
     z(1_5) c_l_side_2(1_5)_ 100
     z(1_5) c_u_pure_2(1_5)_ 1
     z(1_5) c_u_ends_or_goes_on(1_5)_ 1
     z(1_6) c_l_side_2(1_6)_ 100
     z(1_6) c_u_pure_2(1_6)_ 1
     z(1_6) c_u_ends_or_goes_on(1_6)_ 1
     z(1_7) c_u_side_1(1_7)_ -100
     z(1_7) c_u_pure_1(1_7)_ 1
     z(1_7) c_u_ends_or_goes_on(1_7)_ 1
     z(2_0) errors 1
     z(2_0) c_u_side_1(2_0)_ -100
     z(2_1) errors 1
     z(2_1) c_u_side_1(2_1)_ -100
     z(2_2) errors 1
     z(2_2) c_u_side_1(2_2)_ -100
     z(2_3) errors 1
     z(2_3) c_l_side_2(2_3)_ 100
     z(2_4) errors 1
     z(2_4) c_u_side_1(2_4)_ -100
     z(2_5) errors 1
     z(2_5) c_l_side_2(2_5)_ 100
     z(2_6) errors 1
     z(2_6) c_l_side_2(2_6)_ 100
     z(2_7) errors 1
     z(2_7) c_u_side_1(2_7)_ -100
     y(1) c_u_pure_1(1_0)_ -1
     y(1) c_u_pure_1(1_1)_ -1
     y(1) c_u_pure_1(1_2)_ -1
     y(1) c_u_pure_1(1_4)_ -1
     y(1) c_u_pure_1(1_7)_ -1
     y(1) c_u_pure_2(1_3)_ 1
     y(1) c_u_pure_2(1_5)_ 1
     y(1) c_u_pure_2(1_6)_ 1
     y(1) c_u_leaf_1(1_0)_ -1
     y(1) c_u_leaf_1(1_1)_ -1
     y(1) c_u_leaf_1(1_2)_ -1
     y(1) c_u_leaf_1(1_4)_ -1
     y(1) c_u_leaf_1(1_7)_ -1
     y(1) c_u_leaf_2(1_3)_ 1
     y(1) c_u_leaf_2(1_5)_ 1
     y(1) c_u_leaf_2(1_6)_ 1
     v(1_0) c_u_side_1(2_0)_ -100
     v(1_0) c_u_leaf_1(1_0)_ 1
     v(1_0) c_u_ends_or_goes_on(1_0)_ 1
     v(1_1) c_u_side_1(2_1)_ -100
     v(1_1) c_u_leaf_1(1_1)_ 1
     v(1_1) c_u_ends_or_goes_on(1_1)_ 1
     v(1_2) c_u_side_1(2_2)_ -100
     v(1_2) c_u_leaf_1(1_2)_ 1
     v(1_2) c_u_ends_or_goes_on(1_2)_ 1
     v(1_3) c_l_side_2(2_3)_ 100
     v(1_3) c_u_leaf_2(1_3)_ 1
     v(1_3) c_u_ends_or_goes_on(1_3)_ 1
     v(1_4) c_u_side_1(2_4)_ -100
     v(1_4) c_u_leaf_1(1_4)_ 1
     v(1_4) c_u_ends_or_goes_on(1_4)_ 1
     v(1_5) c_l_side_2(2_5)_ 100
     v(1_5) c_u_leaf_2(1_5)_ 1
     v(1_5) c_u_ends_or_goes_on(1_5)_ 1
     v(1_6) c_l_side_2(2_6)_ 100
     v(1_6) c_u_leaf_2(1_6)_ 1
     v(1_6) c_u_ends_or_goes_on(1_6)_ 1
     v(1_7) c_u_side_1(2_7)_ -100
     v(1_7) c_u_leaf_1(1_7)_ 1
     v(1_7) c_u_ends_or_goes_on(1_7)_ 1
RHS
     RHS c_u_side_1(1_0)_ -0.001
     RHS c_u_side_1(1_1)_ -0.001
     RHS c_u_side_1(1_2)_ -0.001
     RHS c_u_side_1(1_4)_ -0.001
     RHS c_u_side_1(1_7)_ -0.001
     RHS c_u_side_1(2_0)_ -0.001
     RHS c_u_side_1(2_1)_ -0.001
     RHS c_u_side_1(2_2)_ -0.001
     RHS c_u_side_1(2_4)_ -0.001
     RHS c_u_side_1(2_7)_ -0.001
     RHS c_l_side_2(1_3)_ 0.001
     RHS c_l_side_2(1_5)_ 0.001
     RHS c_l_side_2(1_6)_ 0.001
     RHS c_l_side_2(2_3)_ 0.001
     RHS c_l_side_2(2_5)_ 0.001
     RHS c_l_side_2(2_6)_ 0.001
     RHS c_u_pure_1(1_0)_ 0
     RHS c_u_pure_1(1_1)_ 0
     RHS c_u_pure_1(1_2)_ 0
     RHS c_u_pure_1(1_4)_ 0
     RHS c_u_pure_1(1_7)_ 0
     RHS c_u_pure_2(1_3)_ 1
     RHS c_u_pure_2(1_5)_ 1
     RHS c_u_pure_2(1_6)_ 1
     RHS c_u_leaf_1(1_0)_ 0
     RHS c_u_leaf_1(1_1)_ 0
     RHS c_u_leaf_1(1_2)_ 0
     RHS c_u_leaf_1(1_4)_ 0
     RHS c_u_leaf_1(1_7)_ 0
     RHS c_u_leaf_2(1_3)_ 1
     RHS c_u_leaf_2(1_5)_ 1
     RHS c_u_leaf_2(1_6)_ 1
     RHS c_u_ends_or_goes_on(1_0)_ 1
     RHS c_u_ends_or_goes_on(1_1)_ 1
     RHS c_u_ends_or_goes_on(1_2)_ 1
     RHS c_u_ends_or_goes_on(1_3)_ 1
     RHS c_u_ends_or_goes_on(1_4)_ 1
     RHS c_u_ends_or_goes_on(1_5)_ 1
     RHS c_u_ends_or_goes_on(1_6)_ 1
     RHS c_u_ends_or_goes_on(1_7)_ 1
     RHS c_e_normalisation_ 1
BOUNDS
 FR BOUND x(1_0)
 FR BOUND x(1_1)
 FR BOUND x(2_0)
 FR BOUND x(2_1)
 FR BOUND b(1)
 FR BOUND b(2)
 BV BOUND z(1_0)
 BV BOUND z(1_1)
 BV BOUND z(1_2)
 BV BOUND z(1_3)
 BV BOUND z(1_4)
 BV BOUND z(1_5)
 BV BOUND z(1_6)
 BV BOUND z(1_7)
 BV BOUND z(2_0)
 BV BOUND z(2_1)
 BV BOUND z(2_2)
 BV BOUND z(2_3)
 BV BOUND z(2_4)
 BV BOUND z(2_5)
 BV BOUND z(2_6)
 BV BOUND z(2_7)
 BV BOUND y(1)
 LO BOUND v(1_0) 0
 UP BOUND v(1_0) 1
 LO BOUND v(1_1) 0
 UP BOUND v(1_1) 1
 LO BOUND v(1_2) 0
 UP BOUND v(1_2) 1
 LO BOUND v(1_3) 0
 UP BOUND v(1_3) 1
 LO BOUND v(1_4) 0
 UP BOUND v(1_4) 1
 LO BOUND v(1_5) 0
 UP BOUND v(1_5) 1
 LO BOUND v(1_6) 0
 UP BOUND v(1_6) 1
 LO BOUND v(1_7) 0
 UP BOUND v(1_7) 1
ENDATA
