! tchol for Fortran 2008: the routines and constants of tchol.h, which describes them.
! SPDX-License-Identifier: BSD-3-Clause
!
! Compile this file with your program, since each compiler has its own format for modules.
!
!     info = tchol_dpotrf(TCHOL_COL_MAJOR, 'L', n, a, lda)
!
! Sizes are integer(c_int64_t), and an array may have any rank. The `first` of delete and insert counts from 0.
! Letters go by address, to the library's tchol_fortran_ names, since gfortran 12 passes them wrongly by value.

! The routines that take or give C's strings. A program uses the next module, which gives them Fortran's.
module tchol_c_strings
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_f_pointer, c_int, c_ptr, c_size_t
  implicit none

  interface
    type(c_ptr) function c_strerror(result) bind(c, name="tchol_strerror")
      import
      integer(c_int), value :: result
    end function
    type(c_ptr) function c_version() bind(c, name="tchol_version")
      import
    end function
    type(c_ptr) function c_kernels_name(kernels) bind(c, name="tchol_kernels_name")
      import
      integer(c_int), value :: kernels
    end function
    type(c_ptr) function c_math_name(math) bind(c, name="tchol_math_name")
      import
      integer(c_int), value :: math
    end function
    type(c_ptr) function c_device_name(device) bind(c, name="tchol_device_name")
      import
      integer(c_int), value :: device
    end function
    type(c_ptr) function c_schedule_name(schedule) bind(c, name="tchol_schedule_name")
      import
      integer(c_int), value :: schedule
    end function
    type(c_ptr) function c_gpu_name() bind(c, name="tchol_gpu_name")
      import
    end function
    integer(c_int) function c_set_trace(path) bind(c, name="tchol_set_trace")
      import
      type(c_ptr), value :: path
    end function
    integer(c_size_t) function c_strlen(string) bind(c, name="strlen")
      import
      type(c_ptr), value :: string
    end function
  end interface

contains

  ! A null pointer gives the empty string.
  function text_at(string) result(text)
    type(c_ptr), intent(in) :: string
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    if (.not. c_associated(string)) then
      allocate (character(0) :: text)
      return
    end if
    call c_f_pointer(string, letters, [c_strlen(string)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function
end module

module tchol
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_double_complex, c_float, c_float_complex, c_int, &
    c_int32_t, c_int64_t
  implicit none

  ! This is C's TCHOL_VERSION. Fortran could not tell that name from the function tchol_version.
  character(*), parameter :: TCHOL_MODULE_VERSION = "0.2.0"

  integer(c_int), parameter :: TCHOL_ROW_MAJOR = 101, TCHOL_COL_MAJOR = 102
  integer(c_int), parameter :: TCHOL_ERR_MEMORY = -1010, TCHOL_ERR_DEVICE = -1020
  integer(c_int), parameter :: TCHOL_ERR_LAPACK = -1030, TCHOL_ERR_MPI = -1040
  integer(c_int), parameter :: TCHOL_MAX_THREADS = 4096

  ! C's types are kinds here.
  integer, parameter :: tchol_complex_float = c_float_complex, tchol_complex_double = c_double_complex
  integer, parameter :: tchol_kernels = c_int, tchol_math = c_int, tchol_device = c_int, tchol_schedule = c_int

  enum, bind(c)
    enumerator :: TCHOL_KERNELS_AUTO, TCHOL_KERNELS_OPENBLAS, TCHOL_KERNELS_AVX512, TCHOL_KERNELS_AVX2
    enumerator :: TCHOL_KERNELS_NEON, TCHOL_KERNELS_PORTABLE
  end enum

  enum, bind(c)
    enumerator :: TCHOL_MATH_CLASSIC, TCHOL_MATH_FAST, TCHOL_MATH_AUTO
  end enum

  enum, bind(c)
    enumerator :: TCHOL_DEVICE_CPU, TCHOL_DEVICE_AUTO, TCHOL_DEVICE_CUDA
  end enum

  enum, bind(c)
    enumerator :: TCHOL_SCHEDULE_AUTO, TCHOL_SCHEDULE_PAPER, TCHOL_SCHEDULE_PLAIN, TCHOL_SCHEDULE_STRATEGY2
    enumerator :: TCHOL_SCHEDULE_STRATEGY1, TCHOL_SCHEDULE_VOLKOV, TCHOL_SCHEDULE_PHASE3, TCHOL_SCHEDULE_GPU
  end enum

  ! Factoring
  interface
    integer(c_int) function tchol_spotrf(layout, uplo, n, a, lda) &
      bind(c, name="tchol_fortran_spotrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      real(c_float), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_dpotrf(layout, uplo, n, a, lda) &
      bind(c, name="tchol_fortran_dpotrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      real(c_double), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_cpotrf(layout, uplo, n, a, lda) &
      bind(c, name="tchol_fortran_cpotrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      complex(c_float_complex), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_zpotrf(layout, uplo, n, a, lda) &
      bind(c, name="tchol_fortran_zpotrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      complex(c_double_complex), intent(inout) :: a(*)
    end function

    integer(c_int) function tchol_spotrf_copy(layout, uplo, n, a, lda, l, ldl) &
      bind(c, name="tchol_fortran_spotrf_copy")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      real(c_float), intent(in) :: a(*)
      real(c_float), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_dpotrf_copy(layout, uplo, n, a, lda, l, ldl) &
      bind(c, name="tchol_fortran_dpotrf_copy")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      real(c_double), intent(in) :: a(*)
      real(c_double), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_cpotrf_copy(layout, uplo, n, a, lda, l, ldl) &
      bind(c, name="tchol_fortran_cpotrf_copy")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      complex(c_float_complex), intent(in) :: a(*)
      complex(c_float_complex), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_zpotrf_copy(layout, uplo, n, a, lda, l, ldl) &
      bind(c, name="tchol_fortran_zpotrf_copy")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      complex(c_double_complex), intent(in) :: a(*)
      complex(c_double_complex), intent(inout) :: l(*)
    end function

    integer(c_int) function tchol_spotrf_jitter(layout, uplo, n, a, lda, l, ldl, limit, added) &
      bind(c, name="tchol_fortran_spotrf_jitter")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      real(c_float), intent(in) :: a(*)
      real(c_float), intent(inout) :: l(*)
      real(c_float), value :: limit
      real(c_float), intent(out) :: added
    end function
    integer(c_int) function tchol_dpotrf_jitter(layout, uplo, n, a, lda, l, ldl, limit, added) &
      bind(c, name="tchol_fortran_dpotrf_jitter")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      real(c_double), intent(in) :: a(*)
      real(c_double), intent(inout) :: l(*)
      real(c_double), value :: limit
      real(c_double), intent(out) :: added
    end function
    integer(c_int) function tchol_cpotrf_jitter(layout, uplo, n, a, lda, l, ldl, limit, added) &
      bind(c, name="tchol_fortran_cpotrf_jitter")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      complex(c_float_complex), intent(in) :: a(*)
      complex(c_float_complex), intent(inout) :: l(*)
      real(c_float), value :: limit
      real(c_float), intent(out) :: added
    end function
    integer(c_int) function tchol_zpotrf_jitter(layout, uplo, n, a, lda, l, ldl, limit, added) &
      bind(c, name="tchol_fortran_zpotrf_jitter")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, ldl
      complex(c_double_complex), intent(in) :: a(*)
      complex(c_double_complex), intent(inout) :: l(*)
      real(c_double), value :: limit
      real(c_double), intent(out) :: added
    end function

    integer(c_int) function tchol_spstrf(layout, uplo, n, a, lda, piv, rank, tol) &
      bind(c, name="tchol_fortran_spstrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      real(c_float), intent(inout) :: a(*)
      integer(c_int), intent(out) :: piv(*), rank
      real(c_float), value :: tol
    end function
    integer(c_int) function tchol_dpstrf(layout, uplo, n, a, lda, piv, rank, tol) &
      bind(c, name="tchol_fortran_dpstrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      real(c_double), intent(inout) :: a(*)
      integer(c_int), intent(out) :: piv(*), rank
      real(c_double), value :: tol
    end function
    integer(c_int) function tchol_cpstrf(layout, uplo, n, a, lda, piv, rank, tol) &
      bind(c, name="tchol_fortran_cpstrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      complex(c_float_complex), intent(inout) :: a(*)
      integer(c_int), intent(out) :: piv(*), rank
      real(c_float), value :: tol
    end function
    integer(c_int) function tchol_zpstrf(layout, uplo, n, a, lda, piv, rank, tol) &
      bind(c, name="tchol_fortran_zpstrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda
      complex(c_double_complex), intent(inout) :: a(*)
      integer(c_int), intent(out) :: piv(*), rank
      real(c_double), value :: tol
    end function

    integer(c_int) function tchol_spotrf_partial(layout, uplo, n, k, a, lda) &
      bind(c, name="tchol_fortran_spotrf_partial")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda
      real(c_float), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_dpotrf_partial(layout, uplo, n, k, a, lda) &
      bind(c, name="tchol_fortran_dpotrf_partial")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda
      real(c_double), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_cpotrf_partial(layout, uplo, n, k, a, lda) &
      bind(c, name="tchol_fortran_cpotrf_partial")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda
      complex(c_float_complex), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_zpotrf_partial(layout, uplo, n, k, a, lda) &
      bind(c, name="tchol_fortran_zpotrf_partial")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda
      complex(c_double_complex), intent(inout) :: a(*)
    end function

    integer(c_int) function tchol_spotrf_signed(layout, uplo, n, p, a, lda) &
      bind(c, name="tchol_fortran_spotrf_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, lda
      real(c_float), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_dpotrf_signed(layout, uplo, n, p, a, lda) &
      bind(c, name="tchol_fortran_dpotrf_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, lda
      real(c_double), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_cpotrf_signed(layout, uplo, n, p, a, lda) &
      bind(c, name="tchol_fortran_cpotrf_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, lda
      complex(c_float_complex), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_zpotrf_signed(layout, uplo, n, p, a, lda) &
      bind(c, name="tchol_fortran_zpotrf_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, lda
      complex(c_double_complex), intent(inout) :: a(*)
    end function

    integer(c_int) function tchol_spotrf_gram(layout, uplo, n, k, a, lda, x, ldx) &
      bind(c, name="tchol_fortran_spotrf_gram")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda, ldx
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_dpotrf_gram(layout, uplo, n, k, a, lda, x, ldx) &
      bind(c, name="tchol_fortran_dpotrf_gram")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda, ldx
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_cpotrf_gram(layout, uplo, n, k, a, lda, x, ldx) &
      bind(c, name="tchol_fortran_cpotrf_gram")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda, ldx
      complex(c_float_complex), intent(in) :: x(*)
      complex(c_float_complex), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_zpotrf_gram(layout, uplo, n, k, a, lda, x, ldx) &
      bind(c, name="tchol_fortran_zpotrf_gram")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, lda, ldx
      complex(c_double_complex), intent(in) :: x(*)
      complex(c_double_complex), intent(inout) :: a(*)
    end function
  end interface

  ! Solving
  interface
    integer(c_int) function tchol_sposv(layout, uplo, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_sposv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      real(c_float), intent(inout) :: a(*), b(*)
    end function
    integer(c_int) function tchol_dposv(layout, uplo, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_dposv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      real(c_double), intent(inout) :: a(*), b(*)
    end function
    integer(c_int) function tchol_cposv(layout, uplo, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_cposv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      complex(c_float_complex), intent(inout) :: a(*), b(*)
    end function
    integer(c_int) function tchol_zposv(layout, uplo, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_zposv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      complex(c_double_complex), intent(inout) :: a(*), b(*)
    end function

    integer(c_int) function tchol_dsposv(layout, uplo, n, nrhs, a, lda, b, ldb, x, ldx, iter) &
      bind(c, name="tchol_fortran_dsposv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, lda, ldb, ldx
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: a(*), x(*)
      integer(c_int), intent(out) :: iter
    end function
    integer(c_int) function tchol_zcposv(layout, uplo, n, nrhs, a, lda, b, ldb, x, ldx, iter) &
      bind(c, name="tchol_fortran_zcposv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, lda, ldb, ldx
      complex(c_double_complex), intent(in) :: b(*)
      complex(c_double_complex), intent(inout) :: a(*), x(*)
      integer(c_int), intent(out) :: iter
    end function

    integer(c_int) function tchol_spotrs(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_spotrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      real(c_float), intent(in) :: l(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dpotrs(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_dpotrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      real(c_double), intent(in) :: l(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_cpotrs(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_cpotrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      complex(c_float_complex), intent(in) :: l(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zpotrs(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_zpotrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      complex(c_double_complex), intent(in) :: l(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_swhiten(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_swhiten")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      real(c_float), intent(in) :: l(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dwhiten(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_dwhiten")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      real(c_double), intent(in) :: l(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_cwhiten(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_cwhiten")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      complex(c_float_complex), intent(in) :: l(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zwhiten(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_zwhiten")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      complex(c_double_complex), intent(in) :: l(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_scorrelate(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_scorrelate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      real(c_float), intent(in) :: l(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dcorrelate(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_dcorrelate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      real(c_double), intent(in) :: l(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_ccorrelate(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_ccorrelate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      complex(c_float_complex), intent(in) :: l(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zcorrelate(layout, uplo, n, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_zcorrelate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, ldb
      complex(c_double_complex), intent(in) :: l(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_spotrs_signed(layout, uplo, n, p, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_spotrs_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, nrhs, ldl, ldb
      real(c_float), intent(in) :: l(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dpotrs_signed(layout, uplo, n, p, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_dpotrs_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, nrhs, ldl, ldb
      real(c_double), intent(in) :: l(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_cpotrs_signed(layout, uplo, n, p, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_cpotrs_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, nrhs, ldl, ldb
      complex(c_float_complex), intent(in) :: l(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zpotrs_signed(layout, uplo, n, p, nrhs, l, ldl, b, ldb) &
      bind(c, name="tchol_fortran_zpotrs_signed")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, p, nrhs, ldl, ldb
      complex(c_double_complex), intent(in) :: l(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_spotri(layout, uplo, n, l, ldl) &
      bind(c, name="tchol_fortran_spotri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      real(c_float), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_dpotri(layout, uplo, n, l, ldl) &
      bind(c, name="tchol_fortran_dpotri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      real(c_double), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_cpotri(layout, uplo, n, l, ldl) &
      bind(c, name="tchol_fortran_cpotri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      complex(c_float_complex), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_zpotri(layout, uplo, n, l, ldl) &
      bind(c, name="tchol_fortran_zpotri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      complex(c_double_complex), intent(inout) :: l(*)
    end function

    integer(c_int) function tchol_spocon(layout, uplo, n, l, ldl, anorm, rcond) &
      bind(c, name="tchol_fortran_spocon")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      real(c_float), intent(in) :: l(*)
      real(c_float), value :: anorm
      real(c_float), intent(out) :: rcond
    end function
    integer(c_int) function tchol_dpocon(layout, uplo, n, l, ldl, anorm, rcond) &
      bind(c, name="tchol_fortran_dpocon")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      real(c_double), intent(in) :: l(*)
      real(c_double), value :: anorm
      real(c_double), intent(out) :: rcond
    end function
    integer(c_int) function tchol_cpocon(layout, uplo, n, l, ldl, anorm, rcond) &
      bind(c, name="tchol_fortran_cpocon")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      complex(c_float_complex), intent(in) :: l(*)
      real(c_float), value :: anorm
      real(c_float), intent(out) :: rcond
    end function
    integer(c_int) function tchol_zpocon(layout, uplo, n, l, ldl, anorm, rcond) &
      bind(c, name="tchol_fortran_zpocon")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, ldl
      complex(c_double_complex), intent(in) :: l(*)
      real(c_double), value :: anorm
      real(c_double), intent(out) :: rcond
    end function

    integer(c_int) function tchol_slogdet(n, l, ldl, logdet) bind(c)
      import
      integer(c_int64_t), value :: n, ldl
      real(c_float), intent(in) :: l(*)
      real(c_float), intent(out) :: logdet
    end function
    integer(c_int) function tchol_dlogdet(n, l, ldl, logdet) bind(c)
      import
      integer(c_int64_t), value :: n, ldl
      real(c_double), intent(in) :: l(*)
      real(c_double), intent(out) :: logdet
    end function
    integer(c_int) function tchol_clogdet(n, l, ldl, logdet) bind(c)
      import
      integer(c_int64_t), value :: n, ldl
      complex(c_float_complex), intent(in) :: l(*)
      real(c_float), intent(out) :: logdet
    end function
    integer(c_int) function tchol_zlogdet(n, l, ldl, logdet) bind(c)
      import
      integer(c_int64_t), value :: n, ldl
      complex(c_double_complex), intent(in) :: l(*)
      real(c_double), intent(out) :: logdet
    end function
  end interface

  ! Changing a factor
  interface
    integer(c_int) function tchol_supdate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_supdate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_dupdate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_dupdate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_cupdate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_cupdate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      complex(c_float_complex), intent(in) :: x(*)
      complex(c_float_complex), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_zupdate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_zupdate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      complex(c_double_complex), intent(in) :: x(*)
      complex(c_double_complex), intent(inout) :: l(*)
    end function

    integer(c_int) function tchol_sdowndate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_sdowndate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_ddowndate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_ddowndate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_cdowndate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_cdowndate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      complex(c_float_complex), intent(in) :: x(*)
      complex(c_float_complex), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_zdowndate(layout, uplo, n, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_zdowndate")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl, ldx
      complex(c_double_complex), intent(in) :: x(*)
      complex(c_double_complex), intent(inout) :: l(*)
    end function

    integer(c_int) function tchol_sappend(layout, uplo, n, k, l, ldl) &
      bind(c, name="tchol_fortran_sappend")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl
      real(c_float), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_dappend(layout, uplo, n, k, l, ldl) &
      bind(c, name="tchol_fortran_dappend")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl
      real(c_double), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_cappend(layout, uplo, n, k, l, ldl) &
      bind(c, name="tchol_fortran_cappend")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl
      complex(c_float_complex), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_zappend(layout, uplo, n, k, l, ldl) &
      bind(c, name="tchol_fortran_zappend")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, k, ldl
      complex(c_double_complex), intent(inout) :: l(*)
    end function

    integer(c_int) function tchol_sdelete(layout, uplo, n, first, k, l, ldl) &
      bind(c, name="tchol_fortran_sdelete")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl
      real(c_float), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_ddelete(layout, uplo, n, first, k, l, ldl) &
      bind(c, name="tchol_fortran_ddelete")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl
      real(c_double), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_cdelete(layout, uplo, n, first, k, l, ldl) &
      bind(c, name="tchol_fortran_cdelete")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl
      complex(c_float_complex), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_zdelete(layout, uplo, n, first, k, l, ldl) &
      bind(c, name="tchol_fortran_zdelete")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl
      complex(c_double_complex), intent(inout) :: l(*)
    end function

    integer(c_int) function tchol_sinsert(layout, uplo, n, first, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_sinsert")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl, ldx
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_dinsert(layout, uplo, n, first, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_dinsert")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl, ldx
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_cinsert(layout, uplo, n, first, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_cinsert")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl, ldx
      complex(c_float_complex), intent(in) :: x(*)
      complex(c_float_complex), intent(inout) :: l(*)
    end function
    integer(c_int) function tchol_zinsert(layout, uplo, n, first, k, l, ldl, x, ldx) &
      bind(c, name="tchol_fortran_zinsert")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, first, k, ldl, ldx
      complex(c_double_complex), intent(in) :: x(*)
      complex(c_double_complex), intent(inout) :: l(*)
    end function
  end interface

  ! Any triangular matrix
  interface
    integer(c_int) function tchol_strtrs(layout, uplo, trans, diag, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_strtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, trans, diag
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      real(c_float), intent(in) :: a(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dtrtrs(layout, uplo, trans, diag, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_dtrtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, trans, diag
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      real(c_double), intent(in) :: a(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_ctrtrs(layout, uplo, trans, diag, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_ctrtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, trans, diag
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      complex(c_float_complex), intent(in) :: a(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_ztrtrs(layout, uplo, trans, diag, n, nrhs, a, lda, b, ldb) &
      bind(c, name="tchol_fortran_ztrtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, trans, diag
      integer(c_int64_t), value :: n, nrhs, lda, ldb
      complex(c_double_complex), intent(in) :: a(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_strtri(layout, uplo, diag, n, a, lda) &
      bind(c, name="tchol_fortran_strtri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, diag
      integer(c_int64_t), value :: n, lda
      real(c_float), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_dtrtri(layout, uplo, diag, n, a, lda) &
      bind(c, name="tchol_fortran_dtrtri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, diag
      integer(c_int64_t), value :: n, lda
      real(c_double), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_ctrtri(layout, uplo, diag, n, a, lda) &
      bind(c, name="tchol_fortran_ctrtri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, diag
      integer(c_int64_t), value :: n, lda
      complex(c_float_complex), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_ztrtri(layout, uplo, diag, n, a, lda) &
      bind(c, name="tchol_fortran_ztrtri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo, diag
      integer(c_int64_t), value :: n, lda
      complex(c_double_complex), intent(inout) :: a(*)
    end function
  end interface

  ! Band storage
  interface
    integer(c_int) function tchol_spbtrf(layout, uplo, n, kd, ab, ldab) &
      bind(c, name="tchol_fortran_spbtrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, ldab
      real(c_float), intent(inout) :: ab(*)
    end function
    integer(c_int) function tchol_dpbtrf(layout, uplo, n, kd, ab, ldab) &
      bind(c, name="tchol_fortran_dpbtrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, ldab
      real(c_double), intent(inout) :: ab(*)
    end function
    integer(c_int) function tchol_cpbtrf(layout, uplo, n, kd, ab, ldab) &
      bind(c, name="tchol_fortran_cpbtrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, ldab
      complex(c_float_complex), intent(inout) :: ab(*)
    end function
    integer(c_int) function tchol_zpbtrf(layout, uplo, n, kd, ab, ldab) &
      bind(c, name="tchol_fortran_zpbtrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, ldab
      complex(c_double_complex), intent(inout) :: ab(*)
    end function

    integer(c_int) function tchol_spbtrs(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_spbtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      real(c_float), intent(in) :: ab(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dpbtrs(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_dpbtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      real(c_double), intent(in) :: ab(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_cpbtrs(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_cpbtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      complex(c_float_complex), intent(in) :: ab(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zpbtrs(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_zpbtrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      complex(c_double_complex), intent(in) :: ab(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_spbsv(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_spbsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      real(c_float), intent(inout) :: ab(*), b(*)
    end function
    integer(c_int) function tchol_dpbsv(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_dpbsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      real(c_double), intent(inout) :: ab(*), b(*)
    end function
    integer(c_int) function tchol_cpbsv(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_cpbsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      complex(c_float_complex), intent(inout) :: ab(*), b(*)
    end function
    integer(c_int) function tchol_zpbsv(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb) &
      bind(c, name="tchol_fortran_zpbsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, kd, nrhs, ldab, ldb
      complex(c_double_complex), intent(inout) :: ab(*), b(*)
    end function
  end interface

  ! Packed storage
  interface
    integer(c_int) function tchol_spptrf(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_spptrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      real(c_float), intent(inout) :: ap(*)
    end function
    integer(c_int) function tchol_dpptrf(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_dpptrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      real(c_double), intent(inout) :: ap(*)
    end function
    integer(c_int) function tchol_cpptrf(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_cpptrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      complex(c_float_complex), intent(inout) :: ap(*)
    end function
    integer(c_int) function tchol_zpptrf(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_zpptrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      complex(c_double_complex), intent(inout) :: ap(*)
    end function

    integer(c_int) function tchol_spptrs(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_spptrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_float), intent(in) :: ap(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dpptrs(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_dpptrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_double), intent(in) :: ap(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_cpptrs(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_cpptrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_float_complex), intent(in) :: ap(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zpptrs(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_zpptrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_double_complex), intent(in) :: ap(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_sppsv(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_sppsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_float), intent(inout) :: ap(*), b(*)
    end function
    integer(c_int) function tchol_dppsv(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_dppsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_double), intent(inout) :: ap(*), b(*)
    end function
    integer(c_int) function tchol_cppsv(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_cppsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_float_complex), intent(inout) :: ap(*), b(*)
    end function
    integer(c_int) function tchol_zppsv(layout, uplo, n, nrhs, ap, b, ldb) &
      bind(c, name="tchol_fortran_zppsv")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_double_complex), intent(inout) :: ap(*), b(*)
    end function

    integer(c_int) function tchol_spptri(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_spptri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      real(c_float), intent(inout) :: ap(*)
    end function
    integer(c_int) function tchol_dpptri(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_dpptri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      real(c_double), intent(inout) :: ap(*)
    end function
    integer(c_int) function tchol_cpptri(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_cpptri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      complex(c_float_complex), intent(inout) :: ap(*)
    end function
    integer(c_int) function tchol_zpptri(layout, uplo, n, ap) &
      bind(c, name="tchol_fortran_zpptri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n
      complex(c_double_complex), intent(inout) :: ap(*)
    end function
  end interface

  ! Rectangular full packed storage
  interface
    integer(c_int) function tchol_spftrf(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_spftrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      real(c_float), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_dpftrf(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_dpftrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      real(c_double), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_cpftrf(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_cpftrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      complex(c_float_complex), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_zpftrf(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_zpftrf")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      complex(c_double_complex), intent(inout) :: a(*)
    end function

    integer(c_int) function tchol_spftrs(layout, transr, uplo, n, nrhs, a, b, ldb) &
      bind(c, name="tchol_fortran_spftrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_float), intent(in) :: a(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dpftrs(layout, transr, uplo, n, nrhs, a, b, ldb) &
      bind(c, name="tchol_fortran_dpftrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_double), intent(in) :: a(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_cpftrs(layout, transr, uplo, n, nrhs, a, b, ldb) &
      bind(c, name="tchol_fortran_cpftrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_float_complex), intent(in) :: a(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zpftrs(layout, transr, uplo, n, nrhs, a, b, ldb) &
      bind(c, name="tchol_fortran_zpftrs")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_double_complex), intent(in) :: a(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function tchol_spftri(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_spftri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      real(c_float), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_dpftri(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_dpftri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      real(c_double), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_cpftri(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_cpftri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      complex(c_float_complex), intent(inout) :: a(*)
    end function
    integer(c_int) function tchol_zpftri(layout, transr, uplo, n, a) &
      bind(c, name="tchol_fortran_zpftri")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: transr, uplo
      integer(c_int64_t), value :: n
      complex(c_double_complex), intent(inout) :: a(*)
    end function
  end interface

  ! Batches
  interface
    integer(c_int) function tchol_spotrf_batch(layout, uplo, n, a, lda, stride, count, info) &
      bind(c, name="tchol_fortran_spotrf_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, stride, count
      real(c_float), intent(inout) :: a(*)
      integer(c_int), intent(out) :: info(*)
    end function
    integer(c_int) function tchol_dpotrf_batch(layout, uplo, n, a, lda, stride, count, info) &
      bind(c, name="tchol_fortran_dpotrf_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, stride, count
      real(c_double), intent(inout) :: a(*)
      integer(c_int), intent(out) :: info(*)
    end function
    integer(c_int) function tchol_cpotrf_batch(layout, uplo, n, a, lda, stride, count, info) &
      bind(c, name="tchol_fortran_cpotrf_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, stride, count
      complex(c_float_complex), intent(inout) :: a(*)
      integer(c_int), intent(out) :: info(*)
    end function
    integer(c_int) function tchol_zpotrf_batch(layout, uplo, n, a, lda, stride, count, info) &
      bind(c, name="tchol_fortran_zpotrf_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, lda, stride, count
      complex(c_double_complex), intent(inout) :: a(*)
      integer(c_int), intent(out) :: info(*)
    end function

    integer(c_int) function tchol_spotrs_batch(layout, uplo, n, nrhs, l, ldl, stride_l, b, ldb, stride_b, count) &
      bind(c, name="tchol_fortran_spotrs_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, stride_l, ldb, stride_b, count
      real(c_float), intent(in) :: l(*)
      real(c_float), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_dpotrs_batch(layout, uplo, n, nrhs, l, ldl, stride_l, b, ldb, stride_b, count) &
      bind(c, name="tchol_fortran_dpotrs_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, stride_l, ldb, stride_b, count
      real(c_double), intent(in) :: l(*)
      real(c_double), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_cpotrs_batch(layout, uplo, n, nrhs, l, ldl, stride_l, b, ldb, stride_b, count) &
      bind(c, name="tchol_fortran_cpotrs_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, stride_l, ldb, stride_b, count
      complex(c_float_complex), intent(in) :: l(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function
    integer(c_int) function tchol_zpotrs_batch(layout, uplo, n, nrhs, l, ldl, stride_l, b, ldb, stride_b, count) &
      bind(c, name="tchol_fortran_zpotrs_batch")
      import
      integer(c_int), value :: layout
      character(kind=c_char), intent(in) :: uplo
      integer(c_int64_t), value :: n, nrhs, ldl, stride_l, ldb, stride_b, count
      complex(c_double_complex), intent(in) :: l(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function
  end interface

  ! Fixed point
  interface
    integer(c_int) function tchol_ipotrf(n, frac_bits, a, l) bind(c)
      import
      integer(c_int64_t), value :: n
      integer(c_int), value :: frac_bits
      integer(c_int32_t), intent(in) :: a(*)
      integer(c_int32_t), intent(inout) :: l(*)
    end function
  end interface

  ! Options
  interface
    integer(c_int) function tchol_set_num_threads(threads) bind(c)
      import
      integer(c_int), value :: threads
    end function
    integer(c_int) function tchol_set_tile(tile) bind(c)
      import
      integer(c_int64_t), value :: tile
    end function
    integer(c_int) function tchol_set_kernels(kernels) bind(c)
      import
      integer(tchol_kernels), value :: kernels
    end function
    integer(c_int) function tchol_set_math(math) bind(c)
      import
      integer(tchol_math), value :: math
    end function
    integer(c_int) function tchol_set_verbose(verbose) bind(c)
      import
      integer(c_int), value :: verbose
    end function
    integer(c_int) function tchol_set_device(device) bind(c)
      import
      integer(tchol_device), value :: device
    end function
    integer(c_int) function tchol_set_schedule(schedule) bind(c)
      import
      integer(tchol_schedule), value :: schedule
    end function
    integer(c_int) function tchol_set_device_block(nb) bind(c)
      import
      integer(c_int64_t), value :: nb
    end function
    integer(c_int) function tchol_set_device_memory(bytes) bind(c)
      import
      integer(c_int64_t), value :: bytes
    end function

    integer(c_int) function tchol_get_num_threads() bind(c)
      import
    end function
    integer(c_int64_t) function tchol_get_tile() bind(c)
      import
    end function
    integer(tchol_kernels) function tchol_get_kernels() bind(c)
      import
    end function
    integer(tchol_math) function tchol_get_math() bind(c)
      import
    end function
    integer(c_int) function tchol_get_verbose() bind(c)
      import
    end function
    integer(tchol_device) function tchol_get_device() bind(c)
      import
    end function

    subroutine tchol_reset_options() bind(c)
    end subroutine
    subroutine tchol_release() bind(c)
    end subroutine
  end interface

contains

  function tchol_strerror(result) result(text)
    use tchol_c_strings, only: c_strerror, text_at
    integer(c_int), intent(in) :: result
    character(:), allocatable :: text
    allocate (text, source=text_at(c_strerror(result)))
  end function

  function tchol_version() result(text)
    use tchol_c_strings, only: c_version, text_at
    character(:), allocatable :: text
    allocate (text, source=text_at(c_version()))
  end function

  function tchol_kernels_name(kernels) result(text)
    use tchol_c_strings, only: c_kernels_name, text_at
    integer(tchol_kernels), intent(in) :: kernels
    character(:), allocatable :: text
    allocate (text, source=text_at(c_kernels_name(kernels)))
  end function

  function tchol_math_name(math) result(text)
    use tchol_c_strings, only: c_math_name, text_at
    integer(tchol_math), intent(in) :: math
    character(:), allocatable :: text
    allocate (text, source=text_at(c_math_name(math)))
  end function

  function tchol_device_name(device) result(text)
    use tchol_c_strings, only: c_device_name, text_at
    integer(tchol_device), intent(in) :: device
    character(:), allocatable :: text
    allocate (text, source=text_at(c_device_name(device)))
  end function

  function tchol_schedule_name(schedule) result(text)
    use tchol_c_strings, only: c_schedule_name, text_at
    integer(tchol_schedule), intent(in) :: schedule
    character(:), allocatable :: text
    allocate (text, source=text_at(c_schedule_name(schedule)))
  end function

  function tchol_gpu_name() result(text)
    use tchol_c_strings, only: c_gpu_name, text_at
    character(:), allocatable :: text
    allocate (text, source=text_at(c_gpu_name()))
  end function

  ! Trailing blanks are no part of the path. Without one, it ends the trace.
  integer(c_int) function tchol_set_trace(path)
    use, intrinsic :: iso_c_binding, only: c_loc, c_null_char, c_null_ptr
    use tchol_c_strings, only: c_set_trace
    character(*), intent(in), optional :: path
    character(kind=c_char), allocatable, target :: letters(:)
    if (present(path)) then
      allocate (letters, source=transfer(trim(path)//c_null_char, [c_null_char]))
      tchol_set_trace = c_set_trace(c_loc(letters))
    else
      tchol_set_trace = c_set_trace(c_null_ptr)
    end if
  end function
end module
