* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME glen
ROWS
 N  errors
 L  c_u_inside(1_3)_
 L  c_u_inside(1_5)_
 L  c_u_inside(1_6)_
 L  c_u_inside(2_3)_
 L  c_u_inside(2_5)_
 L  c_u_inside(2_6)_
 G  c_l_outside(1_0)_
 G  c_l_outside(1_1)_
 G  c_l_outside(1_2)_
 G  c_l_outside(1_4)_
 G  c_l_outside(1_7)_
 G  c_l_outside(2_0)_
 G  c_l_outside(2_1)_
 G  c_l_outside(2_2)_
 G  c_l_outside(2_4)_
 G  c_l_outside(2_7)_
 G  c_l_cut_off(0)_
 G  c_l_cut_off(1)_
 G  c_l_cut_off(2)_
 G  c_l_cut_off(4)_
 G  c_l_cut_off(7)_
 E  c_e_parts(1_0)_
 E  c_e_parts(1_1)_
 E  c_e_parts(2_0)_
 E  c_e_parts(2_1)_
 L  c_u_only_plus(1_0)_
 L  c_u_only_plus(1_1)_
 L  c_u_only_plus(2_0)_
 L  c_u_only_plus(2_1)_
 L  c_u_only_minus(1_0)_
 L  c_u_only_minus(1_1)_
 L  c_u_only_minus(2_0)_
 L  c_u_only_minus(2_1)_
 E  c_e_normalisation(1)_
 E  c_e_normalisation(2)_
COLUMNS
     a(1_0) c_u_inside(1_3)_ 0.47457899787624946
     a(1_0) c_u_inside(1_5)_ 1.2339053944782488
     a(1_0) c_u_inside(1_6)_ 0.094915799575249898
     a(1_0) c_l_outside(1_0)_ -1.4237369936287485
     a(1_0) c_l_outside(1_1)_ -0.66441059702674932
     a(1_0) c_l_outside(1_2)_ -0.28474739872574972
     a(1_0) c_l_outside(1_4)_ 1.6135685927792482
     a(1_0) c_l_outside(1_7)_ -1.0440737953277488
     a(1_0) c_e_parts(1_0)_ 1
     a(1_1) c_u_inside(1_3)_ -0.67921092612843281
     a(1_1) c_u_inside(1_5)_ 1.569211450020862
     a(1_1) c_u_inside(1_6)_ 1.1944743873293129
     a(1_1) c_l_outside(1_0)_ -1.0539479888199821
     a(1_1) c_l_outside(1_1)_ 0.070263199254665468
     a(1_1) c_l_outside(1_2)_ -1.4286850515115312
     a(1_1) c_l_outside(1_4)_ -0.30447386343688371
     a(1_1) c_l_outside(1_7)_ 0.63236879329198925
     a(1_1) c_e_parts(1_1)_ 1
     a(2_0) c_u_inside(2_3)_ 0.47457899787624946
     a(2_0) c_u_inside(2_5)_ 1.2339053944782488
     a(2_0) c_u_inside(2_6)_ 0.094915799575249898
     a(2_0) c_l_outside(2_0)_ -1.4237369936287485
     a(2_0) c_l_outside(2_1)_ -0.66441059702674932
     a(2_0) c_l_outside(2_2)_ -0.28474739872574972
     a(2_0) c_l_outside(2_4)_ 1.6135685927792482
     a(2_0) c_l_outside(2_7)_ -1.0440737953277488
     a(2_0) c_e_parts(2_0)_ 1
     a(2_1) c_u_inside(2_3)_ -0.67921092612843281
     a(2_1) c_u_inside(2_5)_ 1.569211450020862
     a(2_1) c_u_inside(2_6)_ 1.1944743873293129
     a(2_1) c_l_outside(2_0)_ -1.0539479888199821
     a(2_1) c_l_outside(2_1)_ 0.070263199254665468
     a(2_1) c_l_outside(2_2)_ -1.4286850515115312
     a(2_1) c_l_outside(2_4)_ -0.30447386343688371
     a(2_1) c_l_outside(2_7)_ 0.63236879329198925
     a(2_1) c_e_parts(2_1)_ 1
     b(1) c_u_inside(1_3)_ -1
     b(1) c_u_inside(1_5)_ -1
     b(1) c_u_inside(1_6)_ -1
     b(1) c_l_outside(1_0)_ -1
     b(1) c_l_outside(1_1)_ -1
     b(1) c_l_outside(1_2)_ -1
     b(1) c_l_outside(1_4)_ -1
     b(1) c_l_outside(1_7)_ -1
     b(2) c_u_inside(2_3)_ -1
     b(2) c_u_inside(2_5)_ -1
     b(2) c_u_inside(2_6)_ -1
     b(2) c_l_outside(2_0)_ -1
     b(2) c_l_outside(2_1)_ -1
     b(2) c_l_outside(2_2)_ -1
     b(2) c_l_outside(2_4)_ -1
     b(2) c_l_outside(2_7)_ -1
     z(0) errors 1
     z(0) c_l_cut_off(0)_ 1
     z(1) errors 1
     z(1) c_l_cut_off(1)_ 1
     z(2) errors 1
     z(2) c_l_cut_off(2)_ 1
     z(3) errors 1
     z(3) c_u_inside(1_3)_ -1.8985159915049978
     z(3) c_u_inside(2_3)_ -1.8985159915049978
     z(4) errors 1
     z(4) c_l_cut_off(4)_ 1
     z(5) errors 1
     z(5) c_u_inside(1_5)_ -2.9980965015323933
     z(5) c_u_inside(2_5)_ -2.9980965015323933
     z(6) errors 1
     z(6) c_u_inside(1_6)_ -2.6233594388408439
     z(6) c_u_inside(2_6)_ -2.6233594388408439
     z(7) errors 1
     z(7) c_l_cut_off(7)_ 1
     u(1_0) c_l_outside(1_0)_ -2.6578423881069972
     u(1_0) c_l_cut_off(0)_ 1
     u(1_1) c_l_outside(1_1)_ -1.8985159915049981
     u(1_1) c_l_cut_off(1)_ 1
     u(1_2) c_l_outside(1_2)_ -2.9980965015323933
     u(1_2) c_l_cut_off(2)_ 1
     u(1_4) c_l_outside(1_4)_ -1.8738853134577458
     u(1_4) c_l_cut_off(4)_ 1
     u(1_7) c_l_outside(1_7)_ -2.2781791898059978
     u(1_7) c_l_cut_off(7)_ 1
     u(2_0) c_l_outside(2_0)_ -2.6578423881069972
     u(2_0) c_l_cut_off(0)_ 1
     u(2_1) c_l_outside(2_1)_ -1.8985159915049981
     u(2_1) c_l_cut_off(1)_ 1
     u(2_2) c_l_outside(2_2)_ -2.9980965015323933
     u(2_2) c_l_cut_off(2)_ 1
     u(2_4) c_l_outside(2_4)_ -1.8738853134577458
     u(2_4) c_l_cut_off(4)_ 1
     u(2_7) c_l_outside(2_7)_ -2.2781791898059978
     u(2_7) c_l_cut_off(7)_ 1
     a_plus(1_0) c_e_parts(1_0)_ -1
     a_plus(1_0) c_u_only_plus(1_0)_ 1
     a_plus(1_0) c_e_normalisation(1)_ 1
     a_plus(1_1) c_e_parts(1_1)_ -1
     a_plus(1_1) c_u_only_plus(1_1)_ 1
     a_plus(1_1) c_e_normalisation(1)_ 1
     a_plus(2_0) c_e_parts(2_0)_ -1
     a_plus(2_0) c_u_only_plus(2_0)_ 1
     a_plus(2_0) c_e_normalisation(2)_ 1
     a_plus(2_1) c_e_parts(2_1)_ -1
     a_plus(2_1) c_u_only_plus(2_1)_ 1
     a_plus(2_1) c_e_normalisation(2)_ 1
     a_minus(1_0) c_e_parts(1_0)_ 1
     a_minus(1_0) c_u_only_minus(1_0)_ 1
     a_minus(1_0) c_e_normalisation(1)_ 1
     a_minus(1_1) c_e_parts(1_1)_ 1
     a_minus(1_1) c_u_only_minus(1_1)_ 1
     a_minus(1_1) c_e_normalisation(1)_ 1
     a_minus(2_0) c_e_parts(2_0)_ 1
     a_minus(2_0) c_u_only_minus(2_0)_ 1
     a_minus(2_0) c_e_normalisation(2)_ 1
     a_minus(2_1) c_e_parts(2_1)_ 1
     a_minus(2_1) c_u_only_minus(2_1)_ 1
     a_minus(2_1) c_e_normalisation(2)_ 1
     s(1_0) c_u_only_plus(1_0)_ -1
     s(1_0) c_u_only_minus(1_0)_ 1
     s(1_1) c_u_only_plus(1_1)_ -1
     s(1_1) c_u_only_minus(1_1)_ 1
     s(2_0) c_u_only_plus(2_0)_ -1
     s(2_0) c_u_only_minus(2_0)_ 1
     s(2_1) c_u_only_plus(2_1)_ -1
     s(2_1) c_u_only_minus(2_1)_ 1
RHS
     RHS c_u_inside(1_3)_ -0.0001
     RHS c_u_inside(1_5)_ -0.0001
     RHS c_u_inside(1_6)_ -0.0001
     RHS c_u_inside(2_3)_ -0.0001
     RHS c_u_inside(2_5)_ -0.0001
     RHS c_u_inside(2_6)_ -0.0001
     RHS c_l_outside(1_0)_ -2.657742388106997
     RHS c_l_outside(1_1)_ -1.8984159915049981
     RHS c_l_outside(1_2)_ -2.9979965015323931
     RHS c_l_outside(1_4)_ -1.8737853134577458
     RHS c_l_outside(1_7)_ -2.2780791898059976
     RHS c_l_outside(2_0)_ -2.657742388106997
     RHS c_l_outside(2_1)_ -1.8984159915049981
     RHS c_l_outside(2_2)_ -2.9979965015323931
     RHS c_l_outside(2_4)_ -1.8737853134577458
     RHS c_l_outside(2_7)_ -2.2780791898059976
     RHS c_l_cut_off(0)_ 1
     RHS c_l_cut_off(1)_ 1
     RHS c_l_cut_off(2)_ 1
     RHS c_l_cut_off(4)_ 1
     RHS c_l_cut_off(7)_ 1
     RHS c_e_parts(1_0)_ 0
     RHS c_e_parts(1_1)_ 0
     RHS c_e_parts(2_0)_ 0
     RHS c_e_parts(2_1)_ 0
     RHS c_u_only_plus(1_0)_ 0
     RHS c_u_only_plus(1_1)_ 0
     RHS c_u_only_plus(2_0)_ 0
     RHS c_u_only_plus(2_1)_ 0
     RHS c_u_only_minus(1_0)_ 1
     RHS c_u_only_minus(1_1)_ 1
     RHS c_u_only_minus(2_0)_ 1
     RHS c_u_only_minus(2_1)_ 1
     RHS c_e_normalisation(1)_ 1
     RHS c_e_normalisation(2)_ 1
BOUNDS
 LO BOUND a(1_0) -1
 UP BOUND a(1_0) 1
 LO BOUND a(1_1) -1
 UP BOUND a(1_1) 1
 LO BOUND a(2_0) -1
 UP BOUND a(2_0) 1
 LO BOUND a(2_1) -1
 UP BOUND a(2_1) 1
 LO BOUND b(1) -1.6136685927792482
 UP BOUND b(1) 1.6136685927792482
 LO BOUND b(2) -1.6136685927792482
 UP BOUND b(2) 1.6136685927792482
 BV BOUND z(0)
 BV BOUND z(1)
 BV BOUND z(2)
 BV BOUND z(3)
 BV BOUND z(4)
 BV BOUND z(5)
 BV BOUND z(6)
 BV BOUND z(7)
 BV BOUND u(1_0)
 BV BOUND u(1_1)
 BV BOUND u(1_2)
 BV BOUND u(1_4)
 BV BOUND u(1_7)
 BV BOUND u(2_0)
 BV BOUND u(2_1)
 BV BOUND u(2_2)
 BV BOUND u(2_4)
 BV BOUND u(2_7)
 LO BOUND a_plus(1_0) 0
 UP BOUND a_plus(1_0) 1
 LO BOUND a_plus(1_1) 0
 UP BOUND a_plus(1_1) 1
 LO BOUND a_plus(2_0) 0
 UP BOUND a_plus(2_0) 1
 LO BOUND a_plus(2_1) 0
 UP BOUND a_plus(2_1) 1
 LO BOUND a_minus(1_0) 0
 UP BOUND a_minus(1_0) 1
 LO BOUND a_minus(1_1) 0
 UP BOUND a_minus(1_1) 1
 LO BOUND a_minus(2_0) 0
 UP BOUND a_minus(2_0) 1
 LO BOUND a_minus(2_1) 0
 UP BOUND a_minus(2_1) 1
 BV BOUND s(1_0)
 BV BOUND s(1_1)
 BV BOUND s(2_0)
 BV BOUND s(2_1)
ENDATA
