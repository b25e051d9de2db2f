/* kernels/vector_math.h */
