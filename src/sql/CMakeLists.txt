hermod_library(sql PUBLIC hermod_base PRIVATE PkgConfig::utf8proc)
