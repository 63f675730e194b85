# What `cmake --install` puts beside the program, and the Debian package that cpack makes of it all.
include(GNUInstallDirs)

install(FILES ../monitoring/alerts.yml ../monitoring/dashboard.json ../spark/hermod_build.py
              hermod.toml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/hermod)
install(DIRECTORY ../docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Only the package writes outside its prefix.
install(FILES hermod.toml DESTINATION /etc/hermod COMPONENT system EXCLUDE_FROM_ALL)
install(FILES hermod.service DESTINATION /lib/systemd/system COMPONENT system EXCLUDE_FROM_ALL)
# The notices of what is compiled into the program.
foreach(package libcli11-dev libfast-float-dev libjs-chart.js)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}
          RENAME copyright.${package} COMPONENT system EXCLUDE_FROM_ALL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Hermod's maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Takes rows from Kafka or HTTP and answers SQL over them")
set(CPACK_COMPONENTS_ALL Unspecified system)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A log and event store with a web console, in one program.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS debian/*)
include(CPack)
