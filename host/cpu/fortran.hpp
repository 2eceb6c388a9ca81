// The Fortran interface that every BLAS and LAPACK exports. Trailing arguments are string lengths.
#pragma once

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void sgemm_(const char* transpose_a, const char* transpose_b, const int* m, const int* n, const int* k,
            const float* alpha, const float* a, const int* lda, const float* b, const int* ldb,
            const float* beta, float* c, const int* ldc, std::size_t = 1, std::size_t = 1);
void dgemm_(const char* transpose_a, const char* transpose_b, const int* m, const int* n, const int* k,
            const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
            const double* beta, double* c, const int* ldc, std::size_t = 1, std::size_t = 1);
void dgemv_(const char* transpose, const int* m, const int* n, const double* alpha, const double* a,
            const int* lda, const double* x, const int* x_step, const double* beta, double* y,
            const int* y_step, std::size_t = 1);
void dgesvd_(const char* left_job, const char* right_job, const int* m, const int* n, double* a,
             const int* lda, double* values, double* u, const int* ldu, double* vt, const int* ldvt,
             double* work, const int* work_size, int* info, std::size_t = 1, std::size_t = 1);
void dsyrk_(const char* triangle, const char* transpose, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* beta, double* c, const int* ldc, std::size_t = 1,
            std::size_t = 1);
void dtrsm_(const char* side, const char* triangle, const char* transpose, const char* diagonal, const int* m,
            const int* n, const double* alpha, const double* a, const int* lda, double* b, const int* ldb,
            std::size_t = 1, std::size_t = 1, std::size_t = 1, std::size_t = 1);
void dpotrf_(const char* triangle, const int* n, double* a, const int* lda, int* info, std::size_t = 1);
void dsyevd_(const char* job, const char* triangle, const int* n, double* a, const int* lda,
             double* eigenvalues, double* work, const int* work_size, int* integer_work,
             const int* integer_work_size, int* info, std::size_t = 1, std::size_t = 1);
}
// NOLINTEND(readability-identifier-naming)
