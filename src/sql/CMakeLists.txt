hermod_library(sql PUBLIC hermod_base)
