#include "host/results/truth.h"

#include <algorithm>

namespace tickmesh::host {
namespace {

Cycles between(std::uint64_t from, std::uint64_t to) { return Cycles(static_cast<std::int64_t>(to - from)); }

}  // namespace

TruthCheck check_against_truth(const Decoded& decoded, const Truth& truth, bool jitter) {
  TruthCheck check;
  Finding wrong{"wrong-duration", ""};
  double total = 0;
  for (std::size_t pe = 0; pe < truth.start.size(); ++pe) {
    const Cycles duration = between(truth.start[pe], truth.end[pe]);
    total += to_double(duration);
    if (decoded.elapsed[pe] == duration) continue;
    check.worst_error =
        std::max(check.worst_error, std::max(decoded.elapsed[pe], duration) - std::min(decoded.elapsed[pe], duration));
    wrong.pes.push_back(decoded.extent.coord(pe));
    if (wrong.pes.size() > 1) continue;
    wrong.message = fmt::format("PE {} decodes to {} cycles, but took {}", wrong.pes[0], decoded.elapsed[pe].count(),
                                duration.count());
  }
  if (!wrong.pes.empty()) {
    wrong.message += fmt::format("; {} of {} PEs differ from the truth", wrong.pes.size(), truth.start.size());
    check.findings.push_back(std::move(wrong));
  }

  const Cycles span = between(std::ranges::min(truth.start), std::ranges::max(truth.end));
  const auto repeats = static_cast<double>(decoded.repeats);
  check.mean_cycles = total / static_cast<double>(truth.start.size()) / repeats;
  check.span_cycles = to_double(span) / repeats;
  if (decoded.span) check.span_error = *decoded.span - span;
  if (!decoded.span || *decoded.span == span) return check;
  if (jitter) {
    check.findings.push_back(
        {"wrong-span", "jitter has delayed some PEs' reference stamps, so the decoded span is not exact", {}, false});
  } else {
    check.findings.push_back(
        {"wrong-span",
         fmt::format("the span decodes to {} cycles, but was {}; the references must come from a wave that starts "
                     "at the stated corner, and that its root receives too",
                     decoded.span->count(), span.count())});
  }
  return check;
}

}  // namespace tickmesh::host
