#include "tool/replay/values/store_of_element.hpp"

#include "tool/replay/values/history.hpp"
#include "tool/replay/values/store_text.hpp"

namespace gpuharness::replay {

void describe_store(const Replayer& replayer, Selection selection, const results::Result& result,
                    trace::Place place, std::uint64_t width, analysis::Finding& finding) {
  try {
    // The launch may be a graph's, whose kernels cannot be patched any later than they are loaded.
    const auto replay = watch_stores(
        traces_through(replayer, selection),
        {.place = place, .width = width, .launch = finding.launch, .has_graphs = true});
    if (!replay) return;
    const trace::WatchReport& report = replay->watch;
    StoreText text(result);
    if (const std::string call = text.at_call(report.allocation_stack); !call.empty())
      finding.details.push_back("the buffer was allocated" + call);
    const trace::Write& write = report.last_write;
    if (!write.is_in_case || write.launch != finding.launch) {
      finding.details.emplace_back("in this build that launch was not seen to write the element");
      return;
    }
    text.place_finding(write, finding);
    finding.details.push_back("written by " + text.launch_and_line(write) +
                              StoreText::threads(write));
    for (auto& remark : text.remarks(write, report.why_no_stores))
      finding.details.push_back(std::move(remark));
  } catch (const OutOfTime& error) {
    finding.details.push_back(std::string("the store's line is not known: ") + error.what());
  }
}

}  // namespace gpuharness::replay
