pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)

hermod_library(storage
  PUBLIC hermod_base
  PRIVATE absl::cleanup absl::strings PkgConfig::crypto PkgConfig::curl PkgConfig::pugixml
          PkgConfig::simdjson)
