* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME rlp
ROWS
 N  mean_shortfall
 G  c_l_side_A(3)_
 G  c_l_side_A(5)_
 G  c_l_side_A(6)_
 L  c_u_side_B(0)_
 L  c_u_side_B(1)_
 L  c_u_side_B(2)_
 L  c_u_side_B(4)_
 L  c_u_side_B(7)_
COLUMNS
     w(0) c_l_side_A(3)_ 0.47457899787624946
     w(0) c_l_side_A(5)_ 1.2339053944782488
     w(0) c_l_side_A(6)_ 0.094915799575249898
     w(0) c_u_side_B(0)_ -1.4237369936287485
     w(0) c_u_side_B(1)_ -0.66441059702674932
     w(0) c_u_side_B(2)_ -0.28474739872574972
     w(0) c_u_side_B(4)_ 1.6135685927792482
     w(0) c_u_side_B(7)_ -1.0440737953277488
     w(1) c_l_side_A(3)_ -0.67921092612843281
     w(1) c_l_side_A(5)_ 1.569211450020862
     w(1) c_l_side_A(6)_ 1.1944743873293129
     w(1) c_u_side_B(0)_ -1.0539479888199821
     w(1) c_u_side_B(1)_ 0.070263199254665468
     w(1) c_u_side_B(2)_ -1.4286850515115312
     w(1) c_u_side_B(4)_ -0.30447386343688371
     w(1) c_u_side_B(7)_ 0.63236879329198925
     gamma c_l_side_A(3)_ -1
     gamma c_l_side_A(5)_ -1
     gamma c_l_side_A(6)_ -1
     gamma c_u_side_B(0)_ -1
     gamma c_u_side_B(1)_ -1
     gamma c_u_side_B(2)_ -1
     gamma c_u_side_B(4)_ -1
     gamma c_u_side_B(7)_ -1
     y(3) mean_shortfall 0.33333333333333331
     y(3) c_l_side_A(3)_ 1
     y(5) mean_shortfall 0.33333333333333331
     y(5) c_l_side_A(5)_ 1
     y(6) mean_shortfall 0.33333333333333331
     y(6) c_l_side_A(6)_ 1
     z(0) mean_shortfall 0.20000000000000001
     z(0) c_u_side_B(0)_ -1
     z(1) mean_shortfall 0.20000000000000001
     z(1) c_u_side_B(1)_ -1
     z(2) mean_shortfall 0.20000000000000001
     z(2) c_u_side_B(2)_ -1
     z(4) mean_shortfall 0.20000000000000001
     z(4) c_u_side_B(4)_ -1
     z(7) mean_shortfall 0.20000000000000001
     z(7) c_u_side_B(7)_ -1
RHS
     RHS c_l_side_A(3)_ 1
     RHS c_l_side_A(5)_ 1
     RHS c_l_side_A(6)_ 1
     RHS c_u_side_B(0)_ -1
     RHS c_u_side_B(1)_ -1
     RHS c_u_side_B(2)_ -1
     RHS c_u_side_B(4)_ -1
     RHS c_u_side_B(7)_ -1
BOUNDS
 FR BOUND w(0)
 FR BOUND w(1)
 FR BOUND gamma
 LO BOUND y(3) 0
 LO BOUND y(5) 0
 LO BOUND y(6) 0
 LO BOUND z(0) 0
 LO BOUND z(1) 0
 LO BOUND z(2) 0
 LO BOUND z(4) 0
 LO BOUND z(7) 0
ENDATA
