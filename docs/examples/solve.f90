! Solves A x = b.   gfortran $(pkg-config --variable=fortran_source tchol) solve.f90 $(pkg-config --libs tchol)
program solve
  use tchol
  implicit none
  integer(c_int64_t), parameter :: n = 3, nrhs = 1
  real(c_double) :: a(n, n) = reshape([4, 12, -16, 12, 37, -43, -16, -43, 98], [n, n])
  real(c_double) :: b(n) = [-20, -43, 192]
  integer(c_int) :: info

  info = tchol_dposv(TCHOL_COL_MAJOR, 'L', n, nrhs, a, n, b, n)
  if (info /= 0) then
    print '(a)', tchol_strerror(info)
    error stop
  end if
  print '(a, 3f4.1)', 'x =', b
end program
