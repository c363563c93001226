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

Page html_page(const results::Catalogue& catalogue, const PageOptions& options) {
  PageIndex index(catalogue, options);
  Payload payload(index.attempts_by_importance(), options.trace_megabytes << 20);
  const std::size_t data_position = page_template.find("<!-- data -->");

  Page page{.html = std::string(page_template.substr(0, data_position)),
            .problems = payload.problems()};
  index.append_element(payload, page.html);
  // Left to grow, the string would for a moment hold most of a large page twice.
  page.html.reserve(page.html.size() + payload.element_bytes() + page_template.size());
  payload.move_elements_into(page.html);
  page.html += page_template.substr(data_position);
  return page;
}

}  // namespace gpuharness::report
