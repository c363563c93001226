#include "tool/report/html.hpp"

#include "tool/report/html_index.hpp"
#include "tool/report/html_payload.hpp"

namespace gpuharness::report {
namespace {

/// page/embed.cmake generates this from index.html, with the style and the script filled in.
constexpr std::string_view page_template =
#include "report_page.inc"
    ;

}  // namespace

os::Strings write_page(const results::Catalogue& catalogue, const PageOptions& options,
                       const os::TextSink& write) {
  const std::size_t data_position = page_template.find("<!-- data -->");
  write(page_template.substr(0, data_position));
  PageIndex index(catalogue, options.diff);
  Payload payload(index.attempts_by_importance(), options.trace_megabytes << 20, write);
  index.write_element(payload, write);
  write(page_template.substr(data_position));
  return payload.problems();
}

}  // namespace gpuharness::report
