* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME slim
ROWS
 N  errors_and_prices
 G  c_l_side(0)_
 G  c_l_side(1)_
 G  c_l_side(2)_
 G  c_l_side(3)_
 G  c_l_side(4)_
 G  c_l_side(5)_
 G  c_l_side(6)_
 G  c_l_side(7)_
 L  c_u_size_above(0)_
 L  c_u_size_above(1)_
 L  c_u_size_below(0)_
 L  c_u_size_below(1)_
 L  c_u_size_if_used(0)_
 L  c_u_size_if_used(1)_
COLUMNS
     w(0) c_l_side(0)_ 18
     w(0) c_l_side(1)_ 8
     w(0) c_l_side(2)_ 3
     w(0) c_l_side(3)_ 7
     w(0) c_l_side(4)_ -22
     w(0) c_l_side(5)_ 17
     w(0) c_l_side(6)_ 2
     w(0) c_l_side(7)_ 13
     w(0) c_u_size_above(0)_ 1
     w(0) c_u_size_below(0)_ -1
     w(1) c_l_side(0)_ 3
     w(1) c_l_side(2)_ 4
     w(1) c_l_side(3)_ -2
     w(1) c_l_side(4)_ 1
     w(1) c_l_side(5)_ 4
     w(1) c_l_side(6)_ 3
     w(1) c_l_side(7)_ -1.5
     w(1) c_u_size_above(1)_ 1
     w(1) c_u_size_below(1)_ -1
     b c_l_side(0)_ 1
     b c_l_side(1)_ 1
     b c_l_side(2)_ 1
     b c_l_side(3)_ -1
     b c_l_side(4)_ 1
     b c_l_side(5)_ -1
     b c_l_side(6)_ -1
     b c_l_side(7)_ 1
     z(0) errors_and_prices 1
     z(0) c_l_side(0)_ 221.09999999999999
     z(1) errors_and_prices 1
     z(1) c_l_side(1)_ 156.09999999999999
     z(2) errors_and_prices 1
     z(2) c_l_side(2)_ 151.09999999999999
     z(3) errors_and_prices 1
     z(3) c_l_side(3)_ 161.09999999999999
     z(4) errors_and_prices 1
     z(4) c_l_side(4)_ 231.09999999999999
     z(5) errors_and_prices 1
     z(5) c_l_side(5)_ 221.09999999999999
     z(6) errors_and_prices 1
     z(6) c_l_side(6)_ 141.09999999999999
     z(7) errors_and_prices 1
     z(7) c_l_side(7)_ 188.59999999999999
     used(0) errors_and_prices 0.5
     used(0) c_u_size_if_used(0)_ -5
     used(1) errors_and_prices 0.5
     used(1) c_u_size_if_used(1)_ -5
     size(0) errors_and_prices 0.01
     size(0) c_u_size_above(0)_ -1
     size(0) c_u_size_below(0)_ -1
     size(0) c_u_size_if_used(0)_ 1
     size(1) errors_and_prices 0.01
     size(1) c_u_size_above(1)_ -1
     size(1) c_u_size_below(1)_ -1
     size(1) c_u_size_if_used(1)_ 1
RHS
     RHS c_l_side(0)_ 0.10000000000000001
     RHS c_l_side(1)_ 0.10000000000000001
     RHS c_l_side(2)_ 0.10000000000000001
     RHS c_l_side(3)_ 0.10000000000000001
     RHS c_l_side(4)_ 0.10000000000000001
     RHS c_l_side(5)_ 0.10000000000000001
     RHS c_l_side(6)_ 0.10000000000000001
     RHS c_l_side(7)_ 0.10000000000000001
     RHS c_u_size_above(0)_ 0
     RHS c_u_size_above(1)_ 0
     RHS c_u_size_below(0)_ 0
     RHS c_u_size_below(1)_ 0
     RHS c_u_size_if_used(0)_ 0
     RHS c_u_size_if_used(1)_ 0
BOUNDS
 LI BOUND w(0) -5
 UI BOUND w(0) 5
 LI BOUND w(1) -5
 UI BOUND w(1) 5
 LI BOUND b -116
 UI BOUND b 116
 BV BOUND z(0)
 BV BOUND z(1)
 BV BOUND z(2)
 BV BOUND z(3)
 BV BOUND z(4)
 BV BOUND z(5)
 BV BOUND z(6)
 BV BOUND z(7)
 BV BOUND used(0)
 BV BOUND used(1)
 LO BOUND size(0) 0
 UP BOUND size(0) 5
 LO BOUND size(1) 0
 UP BOUND size(1) 5
ENDATA
