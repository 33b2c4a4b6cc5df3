* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME glover1
ROWS
 N  errors
 L  c_u_side_1(0)_
 L  c_u_side_1(1)_
 L  c_u_side_1(2)_
 L  c_u_side_1(4)_
 L  c_u_side_1(7)_
 G  c_l_side_2(3)_
 G  c_l_side_2(5)_
 G  c_l_side_2(6)_
 E  c_e_normalisation_
COLUMNS
     x(0) c_u_side_1(0)_ -1.4237369936287485
     x(0) c_u_side_1(1)_ -0.66441059702674932
     x(0) c_u_side_1(2)_ -0.28474739872574972
     x(0) c_u_side_1(4)_ 1.6135685927792482
     x(0) c_u_side_1(7)_ -1.0440737953277488
     x(0) c_l_side_2(3)_ 0.47457899787624946
     x(0) c_l_side_2(5)_ 1.2339053944782488
     x(0) c_l_side_2(6)_ 0.094915799575249898
     x(0) c_e_normalisation_ 1
     x(1) c_u_side_1(0)_ -1.0539479888199821
     x(1) c_u_side_1(1)_ 0.070263199254665468
     x(1) c_u_side_1(2)_ -1.4286850515115312
     x(1) c_u_side_1(4)_ -0.30447386343688371
     x(1) c_u_side_1(7)_ 0.63236879329198925
     x(1) c_l_side_2(3)_ -0.67921092612843281
     x(1) c_l_side_2(5)_ 1.569211450020862
     x(1) c_l_side_2(6)_ 1.1944743873293129
     x(1) c_e_normalisation_ 1
     b c_u_side_1(0)_ -1
     b c_u_side_1(1)_ -1
     b c_u_side_1(2)_ -1
     b c_u_side_1(4)_ -1
     b c_u_side_1(7)_ -1
     b c_l_side_2(3)_ -1
     b c_l_side_2(5)_ -1
     b c_l_side_2(6)_ -1
     z(0) errors 1
     z(0) c_u_side_1(0)_ -100
     z(1) errors 1
     z(1) c_u_side_1(1)_ -100
     z(2) errors 1
     z(2) c_u_side_1(2)_ -100
     z(3) errors 1
     z(3) c_l_side_2(3)_ 100
     z(4) errors 1
     z(4) c_u_side_1(4)_ -100
     z(5) errors 1
     z(5) c_l_side_2(5)_ 100
     z(6) errors 1
     z(6) c_l_side_2(6)_ 100
     z(7) errors 1
     z(7) c_u_side_1(7)_ -100
RHS
     RHS c_u_side_1(0)_ 0
     RHS c_u_side_1(1)_ 0
     RHS c_u_side_1(2)_ 0
     RHS c_u_side_1(4)_ 0
     RHS c_u_side_1(7)_ 0
     RHS c_l_side_2(3)_ 0
     RHS c_l_side_2(5)_ 0
     RHS c_l_side_2(6)_ 0
     RHS c_e_normalisation_ 1
BOUNDS
 FR BOUND x(0)
 FR BOUND x(1)
 FR BOUND b
 BV BOUND z(0)
 BV BOUND z(1)
 BV BOUND z(2)
 BV BOUND z(3)
 BV BOUND z(4)
 BV BOUND z(5)
 BV BOUND z(6)
 BV BOUND z(7)
ENDATA
