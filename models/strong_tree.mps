* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME strong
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
 L  c_u_leaf_1(1_0)_
 L  c_u_leaf_1(1_1)_
 L  c_u_leaf_1(1_2)_
 L  c_u_leaf_1(1_4)_
 L  c_u_leaf_1(1_7)_
 L  c_u_leaf_2(1_3)_
 L  c_u_leaf_2(1_5)_
 L  c_u_leaf_2(1_6)_
 L  c_u_reaching(1)_
 L  c_u_reaching(2)_
 L  c_u_reaching(3)_
 L  c_u_reaching(4)_
 L  c_u_reaching(5)_
 L  c_u_reaching(6)_
 G  c_l_reaching(7)_
 L  c_u_reaching(8)_
 L  c_u_reaching(9)_
 L  c_u_reaching(10)_
 L  c_u_reaching(11)_
 L  c_u_faces(1)_upper_face(0)_
 L  c_u_faces(1)_upper_face(1)_
 L  c_u_faces(1)_lower_face(0)_
 L  c_u_faces(1)_lower_face(1)_
 E  c_e_faces(1)_one_face_
 L  c_u_faces(2)_upper_face(0)_
 L  c_u_faces(2)_upper_face(1)_
 L  c_u_faces(2)_lower_face(0)_
 L  c_u_faces(2)_lower_face(1)_
 E  c_e_faces(2)_one_face_
COLUMNS
     x(1_0) c_u_side_1(1_0)_ -1.5073999260589566
     x(1_0) c_u_side_1(1_1)_ -0.61209047578280951
     x(1_0) c_u_side_1(1_2)_ -0.49943276847531587
     x(1_0) c_u_side_1(1_4)_ 1.4647523880809414
     x(1_0) c_u_side_1(1_7)_ -0.87701955483147576
     x(1_0) c_l_side_2(1_3)_ 0.33496813310436224
     x(1_0) c_l_side_2(1_5)_ 1.4130032294699166
     x(1_0) c_l_side_2(1_6)_ 0.28321897449333772
     x(1_0) c_u_faces(1)_upper_face(0)_ -1
     x(1_0) c_u_faces(1)_lower_face(0)_ 1
     x(1_1) c_u_side_1(1_0)_ -0.42301237186660506
     x(1_1) c_u_side_1(1_1)_ 0.38561950775813508
     x(1_1) c_u_side_1(1_2)_ -1.34782391718107
     x(1_1) c_u_side_1(1_4)_ -1.0753200620068719
     x(1_1) c_u_side_1(1_7)_ 1.1473541305375334
     x(1_1) c_l_side_2(1_3)_ -0.9278755584202526
     x(1_1) c_l_side_2(1_5)_ 1.0468068837962559
     x(1_1) c_l_side_2(1_6)_ 1.1942513873828753
     x(1_1) c_u_faces(1)_upper_face(1)_ -1
     x(1_1) c_u_faces(1)_lower_face(1)_ 1
     x(2_0) c_u_side_1(2_0)_ -1.5073999260589566
     x(2_0) c_u_side_1(2_1)_ -0.61209047578280951
     x(2_0) c_u_side_1(2_2)_ -0.49943276847531587
     x(2_0) c_u_side_1(2_4)_ 1.4647523880809414
     x(2_0) c_u_side_1(2_7)_ -0.87701955483147576
     x(2_0) c_l_side_2(2_3)_ 0.33496813310436224
     x(2_0) c_l_side_2(2_5)_ 1.4130032294699166
     x(2_0) c_l_side_2(2_6)_ 0.28321897449333772
     x(2_0) c_u_faces(2)_upper_face(0)_ -1
     x(2_0) c_u_faces(2)_lower_face(0)_ 1
     x(2_1) c_u_side_1(2_0)_ -0.42301237186660506
     x(2_1) c_u_side_1(2_1)_ 0.38561950775813508
     x(2_1) c_u_side_1(2_2)_ -1.34782391718107
     x(2_1) c_u_side_1(2_4)_ -1.0753200620068719
     x(2_1) c_u_side_1(2_7)_ 1.1473541305375334
     x(2_1) c_l_side_2(2_3)_ -0.9278755584202526
     x(2_1) c_l_side_2(2_5)_ 1.0468068837962559
     x(2_1) c_l_side_2(2_6)_ 1.1942513873828753
     x(2_1) c_u_faces(2)_upper_face(1)_ -1
     x(2_1) c_u_faces(2)_lower_face(1)_ 1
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
     z(1_0) c_u_side_1(1_0)_ -4.3904224111917349
     z(1_0) c_u_leaf_1(1_0)_ 1
     z(1_1) c_u_side_1(1_1)_ -2.6864810812908471
     z(1_1) c_u_leaf_1(1_1)_ 1
     z(1_2) c_u_side_1(1_2)_ -4.3072667989225586
     z(1_2) c_u_leaf_1(1_2)_ 1
     z(1_3) c_l_side_2(1_3)_ 3.2874173768936239
     z(1_3) c_u_leaf_2(1_3)_ 1
     z(1_3) c_u_reaching(1)_ -1
     z(1_4) c_u_side_1(1_4)_ -3.4513048629773508
     z(1_4) c_u_leaf_1(1_4)_ 1
     z(1_5) c_l_side_2(1_5)_ 4.3904224111917349
     z(1_5) c_u_leaf_2(1_5)_ 1
     z(1_6) c_l_side_2(1_6)_ 3.4513048629773508
     z(1_6) c_u_leaf_2(1_6)_ 1
     z(1_7) c_u_side_1(1_7)_ -3.2874173768936239
     z(1_7) c_u_leaf_1(1_7)_ 1
     z(2_0) errors 1
     z(2_0) c_u_side_1(2_0)_ -4.3904224111917349
     z(2_0) c_u_reaching(4)_ -1
     z(2_0) c_u_reaching(11)_ -1
     z(2_1) errors 1
     z(2_1) c_u_side_1(2_1)_ -2.6864810812908471
     z(2_1) c_u_reaching(2)_ -1
     z(2_1) c_u_reaching(6)_ -1
     z(2_1) c_l_reaching(7)_ 1
     z(2_1) c_u_reaching(8)_ -1
     z(2_1) c_u_reaching(11)_ -1
     z(2_2) errors 1
     z(2_2) c_u_side_1(2_2)_ -4.3072667989225586
     z(2_2) c_u_reaching(2)_ -1
     z(2_2) c_l_reaching(7)_ 1
     z(2_2) c_u_reaching(11)_ -1
     z(2_3) errors 1
     z(2_3) c_l_side_2(2_3)_ 3.2874173768936239
     z(2_3) c_u_reaching(2)_ -1
     z(2_3) c_u_reaching(3)_ -1
     z(2_3) c_u_reaching(4)_ -1
     z(2_3) c_u_reaching(5)_ -1
     z(2_3) c_u_reaching(6)_ -1
     z(2_3) c_l_reaching(7)_ 1
     z(2_3) c_u_reaching(8)_ -1
     z(2_3) c_u_reaching(11)_ -1
     z(2_4) errors 1
     z(2_4) c_u_side_1(2_4)_ -3.4513048629773508
     z(2_4) c_u_reaching(2)_ -1
     z(2_4) c_u_reaching(3)_ -1
     z(2_4) c_u_reaching(4)_ -1
     z(2_4) c_u_reaching(5)_ -1
     z(2_4) c_u_reaching(6)_ -1
     z(2_4) c_l_reaching(7)_ 1
     z(2_4) c_u_reaching(8)_ -1
     z(2_4) c_u_reaching(11)_ -1
     z(2_5) errors 1
     z(2_5) c_l_side_2(2_5)_ 4.3904224111917349
     z(2_5) c_u_reaching(5)_ -1
     z(2_5) c_u_reaching(6)_ -1
     z(2_5) c_u_reaching(11)_ -1
     z(2_6) errors 1
     z(2_6) c_l_side_2(2_6)_ 3.4513048629773508
     z(2_6) c_u_reaching(3)_ -1
     z(2_6) c_u_reaching(4)_ -1
     z(2_6) c_u_reaching(8)_ -1
     z(2_6) c_u_reaching(11)_ -1
     z(2_7) errors 1
     z(2_7) c_u_side_1(2_7)_ -3.2874173768936239
     z(2_7) c_u_reaching(3)_ -1
     z(2_7) c_u_reaching(5)_ -1
     z(2_7) c_u_reaching(11)_ -1
     y(1) c_u_leaf_1(1_0)_ -1
     y(1) c_u_leaf_1(1_1)_ -1
     y(1) c_u_leaf_1(1_2)_ -1
     y(1) c_u_leaf_1(1_4)_ -1
     y(1) c_u_leaf_1(1_7)_ -1
     y(1) c_u_leaf_2(1_3)_ 1
     y(1) c_u_leaf_2(1_5)_ 1
     y(1) c_u_leaf_2(1_6)_ 1
     y(1) c_u_reaching(1)_ -1
     y(1) c_u_reaching(2)_ -1
     y(1) c_u_reaching(3)_ 1
     y(1) c_u_reaching(4)_ 1
     y(1) c_u_reaching(5)_ 1
     y(1) c_u_reaching(6)_ 1
     y(1) c_u_reaching(8)_ 1
     y(1) c_u_reaching(9)_ -1
     y(1) c_u_reaching(10)_ -1
     y(1) c_u_reaching(11)_ -0.99999899999999997
     v(1_0) c_u_side_1(2_0)_ -4.3904224111917349
     v(1_0) c_u_leaf_1(1_0)_ 1
     v(1_0) c_u_reaching(4)_ -1
     v(1_0) c_u_reaching(9)_ 1
     v(1_1) c_u_side_1(2_1)_ -2.6864810812908471
     v(1_1) c_u_leaf_1(1_1)_ 1
     v(1_1) c_u_reaching(6)_ -1
     v(1_1) c_l_reaching(7)_ 1
     v(1_1) c_u_reaching(8)_ -1
     v(1_2) c_u_side_1(2_2)_ -4.3072667989225586
     v(1_2) c_u_leaf_1(1_2)_ 1
     v(1_2) c_l_reaching(7)_ 1
     v(1_3) c_l_side_2(2_3)_ 3.2874173768936239
     v(1_3) c_u_leaf_2(1_3)_ 1
     v(1_4) c_u_side_1(2_4)_ -3.4513048629773508
     v(1_4) c_u_leaf_1(1_4)_ 1
     v(1_4) c_u_reaching(3)_ -1
     v(1_4) c_u_reaching(4)_ -1
     v(1_4) c_u_reaching(5)_ -1
     v(1_4) c_u_reaching(6)_ -1
     v(1_4) c_l_reaching(7)_ 1
     v(1_4) c_u_reaching(8)_ -1
     v(1_4) c_u_reaching(9)_ 1
     v(1_4) c_u_reaching(10)_ 1
     v(1_5) c_l_side_2(2_5)_ 4.3904224111917349
     v(1_5) c_u_leaf_2(1_5)_ 1
     v(1_6) c_l_side_2(2_6)_ 3.4513048629773508
     v(1_6) c_u_leaf_2(1_6)_ 1
     v(1_7) c_u_side_1(2_7)_ -3.2874173768936239
     v(1_7) c_u_leaf_1(1_7)_ 1
     v(1_7) c_u_reaching(3)_ -1
     v(1_7) c_u_reaching(5)_ -1
     v(1_7) c_u_reaching(10)_ 1
     faces(1)_D(0) c_u_faces(1)_upper_face(0)_ 2
     faces(1)_D(0) c_e_faces(1)_one_face_ 1
     faces(1)_D(1) c_u_faces(1)_upper_face(1)_ 2
     faces(1)_D(1) c_e_faces(1)_one_face_ 1
     faces(1)_E(0) c_u_faces(1)_lower_face(0)_ 2
     faces(1)_E(0) c_e_faces(1)_one_face_ 1
     faces(1)_E(1) c_u_faces(1)_lower_face(1)_ 2
     faces(1)_E(1) c_e_faces(1)_one_face_ 1
     faces(2)_D(0) c_u_faces(2)_upper_face(0)_ 2
     faces(2)_D(0) c_e_faces(2)_one_face_ 1
     faces(2)_D(1) c_u_faces(2)_upper_face(1)_ 2
     faces(2)_D(1) c_e_faces(2)_one_face_ 1
     faces(2)_E(0) c_u_faces(2)_lower_face(0)_ 2
     faces(2)_E(0) c_e_faces(2)_one_face_ 1
     faces(2)_E(1) c_u_faces(2)_lower_face(1)_ 2
     faces(2)_E(1) c_e_faces(2)_one_face_ 1
RHS
     RHS c_u_side_1(1_0)_ -0.0001
     RHS c_u_side_1(1_1)_ -0.0001
     RHS c_u_side_1(1_2)_ -0.0001
     RHS c_u_side_1(1_4)_ -0.0001
     RHS c_u_side_1(1_7)_ -0.0001
     RHS c_u_side_1(2_0)_ -0.0001
     RHS c_u_side_1(2_1)_ -0.0001
     RHS c_u_side_1(2_2)_ -0.0001
     RHS c_u_side_1(2_4)_ -0.0001
     RHS c_u_side_1(2_7)_ -0.0001
     RHS c_l_side_2(1_3)_ 0.0001
     RHS c_l_side_2(1_5)_ 0.0001
     RHS c_l_side_2(1_6)_ 0.0001
     RHS c_l_side_2(2_3)_ 0.0001
     RHS c_l_side_2(2_5)_ 0.0001
     RHS c_l_side_2(2_6)_ 0.0001
     RHS c_u_leaf_1(1_0)_ 0
     RHS c_u_leaf_1(1_1)_ 0
     RHS c_u_leaf_1(1_2)_ 0
     RHS c_u_leaf_1(1_4)_ 0
     RHS c_u_leaf_1(1_7)_ 0
     RHS c_u_leaf_2(1_3)_ 1
     RHS c_u_leaf_2(1_5)_ 1
     RHS c_u_leaf_2(1_6)_ 1
     RHS c_u_reaching(1)_ -1
     RHS c_u_reaching(2)_ -1
     RHS c_u_reaching(3)_ 0
     RHS c_u_reaching(4)_ 0
     RHS c_u_reaching(5)_ 0
     RHS c_u_reaching(6)_ 0
     RHS c_l_reaching(7)_ 1
     RHS c_u_reaching(8)_ 0
     RHS c_u_reaching(9)_ 0
     RHS c_u_reaching(10)_ 0
     RHS c_u_reaching(11)_ -0.99999899999999997
     RHS c_u_faces(1)_upper_face(0)_ 1
     RHS c_u_faces(1)_upper_face(1)_ 1
     RHS c_u_faces(1)_lower_face(0)_ 1
     RHS c_u_faces(1)_lower_face(1)_ 1
     RHS c_e_faces(1)_one_face_ 1
     RHS c_u_faces(2)_upper_face(0)_ 1
     RHS c_u_faces(2)_upper_face(1)_ 1
     RHS c_u_faces(2)_lower_face(0)_ 1
     RHS c_u_faces(2)_lower_face(1)_ 1
     RHS c_e_faces(2)_one_face_ 1
BOUNDS
 LO BOUND x(1_0) -1
 UP BOUND x(1_0) 1
 LO BOUND x(1_1) -1
 UP BOUND x(1_1) 1
 LO BOUND x(2_0) -1
 UP BOUND x(2_0) 1
 LO BOUND x(2_1) -1
 UP BOUND x(2_1) 1
 LO BOUND b(1) -2.5401724500878138
 UP BOUND b(1) 2.5401724500878138
 LO BOUND b(2) -2.5401724500878138
 UP BOUND b(2) 2.5401724500878138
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
 UP BOUND v(1_3) 0
 LO BOUND v(1_4) 0
 UP BOUND v(1_4) 1
 LO BOUND v(1_5) 0
 UP BOUND v(1_5) 1
 LO BOUND v(1_6) 0
 UP BOUND v(1_6) 1
 LO BOUND v(1_7) 0
 UP BOUND v(1_7) 1
 BV BOUND faces(1)_D(0)
 BV BOUND faces(1)_D(1)
 BV BOUND faces(1)_E(0)
 BV BOUND faces(1)_E(1)
 BV BOUND faces(2)_D(0)
 BV BOUND faces(2)_D(1)
 BV BOUND faces(2)_E(0)
 BV BOUND faces(2)_E(1)
ENDATA
