* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME lw
ROWS
 N  errors
 G  c_l_side_A(3)_
 G  c_l_side_A(5)_
 G  c_l_side_A(6)_
 L  c_u_side_B(0)_
 L  c_u_side_B(1)_
 L  c_u_side_B(2)_
 L  c_u_side_B(4)_
 L  c_u_side_B(7)_
 L  c_u_upper_face(0)_
 L  c_u_upper_face(1)_
 L  c_u_lower_face(0)_
 L  c_u_lower_face(1)_
 E  c_e_one_face_
COLUMNS
     w(0) c_l_side_A(3)_ 0.625
     w(0) c_l_side_A(5)_ 0.875
     w(0) c_l_side_A(6)_ 0.5
     w(0) c_u_side_B(1)_ 0.25
     w(0) c_u_side_B(2)_ 0.375
     w(0) c_u_side_B(4)_ 1
     w(0) c_u_side_B(7)_ 0.125
     w(0) c_u_upper_face(0)_ -1
     w(0) c_u_lower_face(0)_ 1
     w(1) c_l_side_A(3)_ 0.25
     w(1) c_l_side_A(5)_ 1
     w(1) c_l_side_A(6)_ 0.875
     w(1) c_u_side_B(0)_ 0.125
     w(1) c_u_side_B(1)_ 0.5
     w(1) c_u_side_B(4)_ 0.375
     w(1) c_u_side_B(7)_ 0.6875
     w(1) c_u_upper_face(1)_ -1
     w(1) c_u_lower_face(1)_ 1
     gamma c_l_side_A(3)_ -1
     gamma c_l_side_A(5)_ -1
     gamma c_l_side_A(6)_ -1
     gamma c_u_side_B(0)_ -1
     gamma c_u_side_B(1)_ -1
     gamma c_u_side_B(2)_ -1
     gamma c_u_side_B(4)_ -1
     gamma c_u_side_B(7)_ -1
     y(3) errors 1
     y(3) c_l_side_A(3)_ 4
     y(5) errors 1
     y(5) c_l_side_A(5)_ 4
     y(6) errors 1
     y(6) c_l_side_A(6)_ 4
     z(0) errors 1
     z(0) c_u_side_B(0)_ -4
     z(1) errors 1
     z(1) c_u_side_B(1)_ -4
     z(2) errors 1
     z(2) c_u_side_B(2)_ -4
     z(4) errors 1
     z(4) c_u_side_B(4)_ -4
     z(7) errors 1
     z(7) c_u_side_B(7)_ -4
     D(0) c_u_upper_face(0)_ 2
     D(0) c_e_one_face_ 1
     D(1) c_u_upper_face(1)_ 2
     D(1) c_e_one_face_ 1
     E(0) c_u_lower_face(0)_ 2
     E(0) c_e_one_face_ 1
     E(1) c_u_lower_face(1)_ 2
     E(1) c_e_one_face_ 1
RHS
     RHS c_l_side_A(3)_ 0
     RHS c_l_side_A(5)_ 0
     RHS c_l_side_A(6)_ 0
     RHS c_u_side_B(0)_ 0
     RHS c_u_side_B(1)_ 0
     RHS c_u_side_B(2)_ 0
     RHS c_u_side_B(4)_ 0
     RHS c_u_side_B(7)_ 0
     RHS c_u_upper_face(0)_ 1
     RHS c_u_upper_face(1)_ 1
     RHS c_u_lower_face(0)_ 1
     RHS c_u_lower_face(1)_ 1
     RHS c_e_one_face_ 1
BOUNDS
 LO BOUND w(0) -1
 UP BOUND w(0) 1
 LO BOUND w(1) -1
 UP BOUND w(1) 1
 LO BOUND gamma -2
 UP BOUND gamma 2
 BV BOUND y(3)
 BV BOUND y(5)
 BV BOUND y(6)
 BV BOUND z(0)
 BV BOUND z(1)
 BV BOUND z(2)
 BV BOUND z(4)
 BV BOUND z(7)
 BV BOUND D(0)
 BV BOUND D(1)
 BV BOUND E(0)
 BV BOUND E(1)
ENDATA
