find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)

file(GLOB test_sources CONFIGURE_DEPENDS support/*.cpp core/*.cpp cli/*.cpp library/*.cpp)
add_executable(pgsandbox_tests ${test_sources})
pgsandbox_target(pgsandbox_tests)
target_include_directories(pgsandbox_tests PRIVATE .)
target_compile_options(pgsandbox_tests PRIVATE -O0)
target_compile_definitions(pgsandbox_tests PRIVATE CLI_PATH="$<TARGET_FILE:pgsandbox_cli>"
                           SOURCE_PATH="${PROJECT_SOURCE_DIR}")
target_link_libraries(pgsandbox_tests PRIVATE pgsandbox Boost::unit_test_framework Boost::json)
target_precompile_headers(pgsandbox_tests PRIVATE support/site.hpp)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(pgsandbox_tests pgsandbox_cli)

function(suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SERVERS;LABELS")
  foreach(server IN ITEMS managed ${arg_SERVERS})
    add_test(NAME ${name}.${server} COMMAND pgsandbox_tests --run_test=${name} --color_output=no
             --catch_system_errors=no)
    set_tests_properties(${name}.${server} PROPERTIES ENVIRONMENT PGSANDBOX_TEST_SERVER=${server} TIMEOUT 600
                         LABELS "${arg_LABELS}")
  endforeach()
endfunction()

# Suites that touch SQL also run on a configured server, under a superuser and under a limited admin.
foreach(name IN ITEMS sandbox cleanup commands templates named_templates copies digest leases)
  suite(${name} SERVERS superuser limited LABELS sql)
endforeach()
foreach(name IN ITEMS cluster configured partitions library)
  suite(${name} LABELS sql)
endforeach()
foreach(name IN ITEMS redaction capture rules config_file supervision output terminal usage readme)
  suite(${name})
endforeach()
