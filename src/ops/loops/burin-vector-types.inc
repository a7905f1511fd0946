/* The registers of the tile kernels, in the width that the including file has set with LANES. */

#if LANES == 16
typedef __m512 Vector;
typedef __m512i Integers;
typedef __mmask16 Mask;
#else
typedef __m256 Vector;
typedef __m256i Integers;
typedef __m256i Mask;
#endif
