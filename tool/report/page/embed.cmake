# Compiles the report page into gpuharness_report as one string, so that building needs no Node.
# The JavaScript modules are joined in the order below, with their imports and exports removed. A
# module must therefore come after those whose constants it uses while it loads, and no two modules
# may declare the same name at their top level.
function(_gpuharness_embed_page)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(modules dom.js format.js model.js figures.js kernel_labels.js table.js trace_rows.js trace.js
    timeline_marks.js timeline_layout.js timeline_paint.js timeline_input.js timeline.js timeline_card.js
    source.js measurements.js explanation.js commands.js evidence.js case_list.js case_view.js compare_table.js
    compare_view.js kernel_view.js plot.js benchmark_view.js coverage_view.js roofline_view.js keys.js main.js)
  set(script "")
  foreach(module IN LISTS modules)
    file(READ "${here}/${module}" text)
    string(REGEX REPLACE "(^|\n)import [^;]*;" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "\n${text}")
    string(APPEND script "${text}")
  endforeach()
  file(READ "${here}/style.css" style)
  file(READ "${here}/index.html" page)
  string(REPLACE "/* style */" "${style}" page "${page}")
  string(REPLACE "/* script */" "${script}" page "${page}")
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/page")
  file(CONFIGURE OUTPUT "${generated}/report_page.inc" CONTENT "R\"page(@page@)page\"\n" @ONLY)
  target_include_directories(gpuharness_report SYSTEM PRIVATE "${generated}")
  list(TRANSFORM modules PREPEND "${here}/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules} "${here}/style.css" "${here}/index.html")
endfunction()
_gpuharness_embed_page()
