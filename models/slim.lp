\* Source Pyomo model name=slim *\

min 
errors_and_prices:
+1.0 z(0)
+1.0 z(1)
+1.0 z(2)
+1.0 z(3)
+1.0 z(4)
+1.0 z(5)
+1.0 z(6)
+1.0 z(7)
+0.5 used(0)
+0.5 used(1)
+0.01 size(0)
+0.01 size(1)

s.t.

c_l_side(0)_:
+221.1 z(0)
+18.0 w(0)
+3.0 w(1)
+1.0 b
>= 0.1

c_l_side(1)_:
+156.1 z(1)
+8.0 w(0)
+1.0 b
>= 0.1

c_l_side(2)_:
+151.1 z(2)
+3.0 w(0)
+4.0 w(1)
+1.0 b
>= 0.1

c_l_side(3)_:
+161.1 z(3)
+7.0 w(0)
-2.0 w(1)
-1 b
>= 0.1

c_l_side(4)_:
+231.1 z(4)
-22.0 w(0)
+1.0 w(1)
+1.0 b
>= 0.1

c_l_side(5)_:
+221.1 z(5)
+17.0 w(0)
+4.0 w(1)
-1 b
>= 0.1

c_l_side(6)_:
+141.1 z(6)
+2.0 w(0)
+3.0 w(1)
-1 b
>= 0.1

c_l_side(7)_:
+188.6 z(7)
+13.0 w(0)
-1.5 w(1)
+1.0 b
>= 0.1

c_u_size_above(0)_:
-1 size(0)
+1 w(0)
<= 0

c_u_size_above(1)_:
-1 size(1)
+1 w(1)
<= 0

c_u_size_below(0)_:
-1 size(0)
-1 w(0)
<= 0

c_u_size_below(1)_:
-1 size(1)
-1 w(1)
<= 0

c_u_size_if_used(0)_:
-5 used(0)
+1 size(0)
<= 0

c_u_size_if_used(1)_:
-5 used(1)
+1 size(1)
<= 0

bounds
   0 <= z(0) <= 1
   0 <= z(1) <= 1
   0 <= z(2) <= 1
   0 <= z(3) <= 1
   0 <= z(4) <= 1
   0 <= z(5) <= 1
   0 <= z(6) <= 1
   0 <= z(7) <= 1
   0 <= used(0) <= 1
   0 <= used(1) <= 1
   0 <= size(0) <= 5
   0 <= size(1) <= 5
   -5 <= w(0) <= 5
   -5 <= w(1) <= 5
   -116.0 <= b <= 116.0
general
  w(0)
  w(1)
  b
binary
  z(0)
  z(1)
  z(2)
  z(3)
  z(4)
  z(5)
  z(6)
  z(7)
  used(0)
  used(1)
end
