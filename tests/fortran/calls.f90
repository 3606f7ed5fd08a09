! Each kind of argument and result gets across: letters, sizes, reals by value, arrays of any rank, and strings.
program calls
  use tchol
  implicit none
  integer(c_int64_t), parameter :: n = 2, one = 1
  complex(tchol_complex_double) :: z(n, n)
  real(c_float) :: a(n, n), l(n, n), stack(n, n, 2), added
  integer(c_int) :: info, infos(2), bytes
  character(5) :: side = 'Upper'
  character(40) :: path = 'trace.json'

  z = reshape([(4, 0), (0, 0), (2, -2), (6, 0)], [n, n])
  info = tchol_zpotrf(TCHOL_COL_MAJOR, side(1:1), n, z, n)
  call require(info == 0 .and. abs(z(1, 2) - (1, -1)) + abs(z(2, 2) - 2) < 1e-14, 'zpotrf')

  call require(factor_one(side) == 0, 'a letter that is a dummy argument')

  a = 1
  info = tchol_spotrf_jitter(TCHOL_COL_MAJOR, 'L', n, a, n, l, n, added=added, limit=0.5_c_float)
  call require(info == 0 .and. added > 0 .and. added < 1e-4, 'potrf_jitter')

  stack = reshape([4, 0, 0, 9, 1, 0, 0, -1], shape(stack))
  info = tchol_spotrf_batch(TCHOL_COL_MAJOR, 'L', n, stack, n, n*n, 2*one, infos)
  call require(info == 1 .and. all(infos == [0, 2]) .and. nint(stack(2, 2, 1)) == 3, 'potrf_batch')

  info = tchol_spotrf(TCHOL_COL_MAJOR, 'L', n, a, one)
  call require(tchol_strerror(info) == 'argument 5 is invalid', 'strerror')
  call require(tchol_version() == TCHOL_MODULE_VERSION, 'version')
  call require(tchol_math_name(TCHOL_MATH_FAST)//tchol_device_name(TCHOL_DEVICE_CUDA) == 'fastcuda', 'names')
  call require(tchol_schedule_name(TCHOL_SCHEDULE_PAPER) == 'paper', 'schedule_name')
  call require(len(tchol_kernels_name(99)) == 0, 'a null string')

  info = tchol_set_kernels(TCHOL_KERNELS_PORTABLE)
  call require(tchol_kernels_name(tchol_get_kernels()) == 'portable', 'kernels')
  info = tchol_set_tile(2*one + huge(0))
  call require(tchol_get_tile() - huge(0) == 2, 'a size past 32 bits')

  call require(tchol_set_trace(path) == 0, 'set_trace')
  call require(tchol_set_trace() == 0, 'set_trace with no path')
  inquire (file=path, size=bytes)
  call require(bytes > 0, 'the trace')
  call tchol_reset_options()
  call require(tchol_get_tile() == 0, 'reset_options')
  call tchol_release()

contains

  integer function factor_one(uplo)
    character, intent(in) :: uplo
    real(c_double) :: four(1)
    four = 4
    factor_one = tchol_dpotrf(TCHOL_COL_MAJOR, uplo, one, four, one)
  end function

  subroutine require(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(2a)', 'wrong: ', what
    error stop
  end subroutine
end program
