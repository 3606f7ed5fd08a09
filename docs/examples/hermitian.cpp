// A complex matrix from C++, an option, and a failure.   c++ hermitian.cpp $(pkg-config --cflags --libs tchol)
#include <iostream>
#include <tchol.h>
#include <vector>

int main() {
    tchol_set_num_threads(1); // for this thread's calls only

    // Column-major. With 'U', the entry below the diagonal is never looked at.
    std::vector<std::complex<double>> a = {{4, 0}, {}, {2, -2}, {6, 0}};
    if (tchol_zpotrf(TCHOL_COL_MAJOR, 'U', 2, a.data(), 2) != 0) return 1;
    std::cout << "U = " << a[0] << ' ' << a[2] << "; " << a[3] << '\n';

    a = {{1, 0}, {}, {0, 2}, {1, 0}};
    const int info = tchol_zpotrf(TCHOL_COL_MAJOR, 'U', 2, a.data(), 2);
    std::cout << "then: " << tchol_strerror(info) << " (minor " << info << ")\n";
}
