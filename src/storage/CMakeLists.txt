hermod_library(storage PUBLIC hermod_base)
