* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME hard_margin
ROWS
 N  norm_and_loss
 L  c_u_size_above(0)_
 L  c_u_size_above(1)_
 L  c_u_size_below(0)_
 L  c_u_size_below(1)_
 G  c_l_side(0)_
 G  c_l_side(1)_
 G  c_l_side(2)_
 G  c_l_side(3)_
 G  c_l_side(4)_
 G  c_l_side(5)_
 G  c_l_side(6)_
 G  c_l_side(7)_
COLUMNS
     w(0) c_u_size_above(0)_ 1
     w(0) c_u_size_below(0)_ -1
     w(0) c_l_side(0)_ 1.4237369936287485
     w(0) c_l_side(1)_ 0.66441059702674932
     w(0) c_l_side(2)_ 0.28474739872574972
     w(0) c_l_side(3)_ 0.47457899787624946
     w(0) c_l_side(4)_ -1.6135685927792482
     w(0) c_l_side(5)_ 1.2339053944782488
     w(0) c_l_side(6)_ 0.094915799575249898
     w(0) c_l_side(7)_ 1.0440737953277488
     w(1) c_u_size_above(1)_ 1
     w(1) c_u_size_below(1)_ -1
     w(1) c_l_side(0)_ 1.0539479888199821
     w(1) c_l_side(1)_ -0.070263199254665468
     w(1) c_l_side(2)_ 1.4286850515115312
     w(1) c_l_side(3)_ -0.67921092612843281
     w(1) c_l_side(4)_ 0.30447386343688371
     w(1) c_l_side(5)_ 1.569211450020862
     w(1) c_l_side(6)_ 1.1944743873293129
     w(1) c_l_side(7)_ -0.63236879329198925
     b c_l_side(0)_ 1
     b c_l_side(1)_ 1
     b c_l_side(2)_ 1
     b c_l_side(3)_ -1
     b c_l_side(4)_ 1
     b c_l_side(5)_ -1
     b c_l_side(6)_ -1
     b c_l_side(7)_ 1
     z(0) norm_and_loss 4
     z(0) c_l_side(0)_ 20.166749784128285
     z(1) norm_and_loss 4
     z(1) c_l_side(1)_ 15.125062338096216
     z(2) norm_and_loss 4
     z(2) c_l_side(2)_ 13.684746561482418
     z(3) norm_and_loss 4
     z(3) c_l_side(3)_ 14.928814430708091
     z(4) norm_and_loss 4
     z(4) c_l_side(4)_ 20.166749784128285
     z(5) norm_and_loss 4
     z(5) c_l_side(5)_ 14.928814430708091
     z(6) norm_and_loss 4
     z(6) c_l_side(6)_ 12.440678692256741
     z(7) norm_and_loss 4
     z(7) c_l_side(7)_ 17.64590606111225
     size(0) norm_and_loss 1
     size(0) c_u_size_above(0)_ -1
     size(0) c_u_size_below(0)_ -1
     size(1) norm_and_loss 1
     size(1) c_u_size_above(1)_ -1
     size(1) c_u_size_below(1)_ -1
RHS
     RHS c_u_size_above(0)_ 0
     RHS c_u_size_above(1)_ 0
     RHS c_u_size_below(0)_ 0
     RHS c_u_size_below(1)_ 0
     RHS c_l_side(0)_ 1
     RHS c_l_side(1)_ 1
     RHS c_l_side(2)_ 1
     RHS c_l_side(3)_ 1
     RHS c_l_side(4)_ 1
     RHS c_l_side(5)_ 1
     RHS c_l_side(6)_ 1
     RHS c_l_side(7)_ 1
BOUNDS
 FR BOUND w(0)
 FR BOUND w(1)
 FR BOUND b
 BV BOUND z(0)
 BV BOUND z(1)
 BV BOUND z(2)
 BV BOUND z(3)
 BV BOUND z(4)
 BV BOUND z(5)
 BV BOUND z(6)
 BV BOUND z(7)
 LO BOUND size(0) 0
 LO BOUND size(1) 0
ENDATA
