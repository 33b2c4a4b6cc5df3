* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME strong
ROWS
 N  errors
 G  c_l_above(3)_
 G  c_l_above(5)_
 G  c_l_above(6)_
 L  c_u_below(0)_
 L  c_u_below(1)_
 L  c_u_below(2)_
 L  c_u_below(4)_
 L  c_u_below(7)_
 L  c_u_upper_face(0)_
 L  c_u_upper_face(1)_
 L  c_u_lower_face(0)_
 L  c_u_lower_face(1)_
 E  c_e_one_face_
 G  c_l_conflict(1)_
 G  c_l_conflict(2)_
 G  c_l_conflict(3)_
 G  c_l_conflict(4)_
COLUMNS
     w(0) c_l_above(3)_ 0.33496813310436224
     w(0) c_l_above(5)_ 1.4130032294699166
     w(0) c_l_above(6)_ 0.28321897449333772
     w(0) c_u_below(0)_ -1.5073999260589566
     w(0) c_u_below(1)_ -0.61209047578280951
     w(0) c_u_below(2)_ -0.49943276847531587
     w(0) c_u_below(4)_ 1.4647523880809414
     w(0) c_u_below(7)_ -0.87701955483147576
     w(0) c_u_upper_face(0)_ -1
     w(0) c_u_lower_face(0)_ 1
     w(1) c_l_above(3)_ -0.9278755584202526
     w(1) c_l_above(5)_ 1.0468068837962559
     w(1) c_l_above(6)_ 1.1942513873828753
     w(1) c_u_below(0)_ -0.42301237186660506
     w(1) c_u_below(1)_ 0.38561950775813508
     w(1) c_u_below(2)_ -1.34782391718107
     w(1) c_u_below(4)_ -1.0753200620068719
     w(1) c_u_below(7)_ 1.1473541305375334
     w(1) c_u_upper_face(1)_ -1
     w(1) c_u_lower_face(1)_ 1
     b c_l_above(3)_ -1
     b c_l_above(5)_ -1
     b c_l_above(6)_ -1
     b c_u_below(0)_ -1
     b c_u_below(1)_ -1
     b c_u_below(2)_ -1
     b c_u_below(4)_ -1
     b c_u_below(7)_ -1
     z(0) errors 1
     z(0) c_u_below(0)_ -4.3904224111917349
     z(1) errors 1
     z(1) c_u_below(1)_ -2.6864810812908471
     z(1) c_l_conflict(1)_ 1
     z(1) c_l_conflict(2)_ 1
     z(2) errors 1
     z(2) c_u_below(2)_ -4.3072667989225586
     z(2) c_l_conflict(1)_ 1
     z(2) c_l_conflict(4)_ 1
     z(3) errors 1
     z(3) c_l_above(3)_ 3.2874173768936239
     z(3) c_l_conflict(1)_ 1
     z(3) c_l_conflict(2)_ 1
     z(3) c_l_conflict(3)_ 1
     z(3) c_l_conflict(4)_ 1
     z(4) errors 1
     z(4) c_u_below(4)_ -3.4513048629773508
     z(4) c_l_conflict(1)_ 1
     z(4) c_l_conflict(2)_ 1
     z(4) c_l_conflict(3)_ 1
     z(4) c_l_conflict(4)_ 1
     z(5) errors 1
     z(5) c_l_above(5)_ 4.3904224111917349
     z(6) errors 1
     z(6) c_l_above(6)_ 3.4513048629773508
     z(6) c_l_conflict(2)_ 1
     z(6) c_l_conflict(3)_ 1
     z(7) errors 1
     z(7) c_u_below(7)_ -3.2874173768936239
     z(7) c_l_conflict(3)_ 1
     z(7) c_l_conflict(4)_ 1
     D(0) c_u_upper_face(0)_ 2
     D(0) c_e_one_face_ 1
     D(1) c_u_upper_face(1)_ 2
     D(1) c_e_one_face_ 1
     E(0) c_u_lower_face(0)_ 2
     E(0) c_e_one_face_ 1
     E(1) c_u_lower_face(1)_ 2
     E(1) c_e_one_face_ 1
RHS
     RHS c_l_above(3)_ 0.0001
     RHS c_l_above(5)_ 0.0001
     RHS c_l_above(6)_ 0.0001
     RHS c_u_below(0)_ -0.0001
     RHS c_u_below(1)_ -0.0001
     RHS c_u_below(2)_ -0.0001
     RHS c_u_below(4)_ -0.0001
     RHS c_u_below(7)_ -0.0001
     RHS c_u_upper_face(0)_ 1
     RHS c_u_upper_face(1)_ 1
     RHS c_u_lower_face(0)_ 1
     RHS c_u_lower_face(1)_ 1
     RHS c_e_one_face_ 1
     RHS c_l_conflict(1)_ 1
     RHS c_l_conflict(2)_ 1
     RHS c_l_conflict(3)_ 1
     RHS c_l_conflict(4)_ 1
BOUNDS
 LO BOUND w(0) -1
 UP BOUND w(0) 1
 LO BOUND w(1) -1
 UP BOUND w(1) 1
 FR BOUND b
 BV BOUND z(0)
 BV BOUND z(1)
 BV BOUND z(2)
 BV BOUND z(3)
 BV BOUND z(4)
 BV BOUND z(5)
 BV BOUND z(6)
 BV BOUND z(7)
 BV BOUND D(0)
 BV BOUND D(1)
 BV BOUND E(0)
 BV BOUND E(1)
ENDATA
