// The decoder and run folders. Results go to Python as dicts, from which it makes its dataclasses.
#include <array>

#include "host/inspect/stamps.h"
#include "host/python/native/bindings.h"
#include "host/results/run_folder.h"
#include "host/settings/settings.h"
#include "host/timing/decoder.h"

namespace tickmesh::host::python {
namespace {

using namespace nb::literals;

// Contiguous, in C's order or Fortran's.
using StampArray = nb::ndarray<const std::uint32_t, nb::any_contig, nb::device::cpu>;

template <typename T, typename Scalar = T>
nb::object per_pe(Extent extent, std::vector<T> values) {
  if (values.empty()) return nb::none();
  return to_array<T, Scalar>(std::move(values)).attr("reshape")(extent.height, extent.width);
}

constexpr auto cycles_per_pe = per_pe<Cycles, std::int64_t>;

// An array of shape (h, w, n) tells the mesh's size, and its own order. A flat one is in the layout's order.
Extent take_shape(const StampArray& array, ArrayFormat& format, std::optional<Extent> known) {
  if (array.ndim() == 1 && known) return *known;
  if (array.ndim() != 3 || array.shape(2) != format.elements || array.size() > INT32_MAX) {
    throw InputError("'{}' must have the shape (height, width, {}), or be flat and come with the mesh's shape",
                     format.name, format.elements);
  }
  const std::size_t innermost = format.elements > 1 ? 2 : 1;
  format.order = array.stride(innermost) == 1 ? CopyOrder::row_major : CopyOrder::column_major;
  Extent extent{static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0))};
  if (format.swapped_shape) std::swap(extent.width, extent.height);
  if (extent != known.value_or(extent)) throw InputError("'{}' is for {} PEs, not {}", format.name, extent, *known);
  return extent;
}

nb::dict decode_arrays(const std::vector<StampArray>& arrays, const std::vector<std::string>& assignments,
                       std::optional<std::tuple<int, int>> shape, std::int64_t repeats) {
  Layout layout = layout_from(assignments);
  if (arrays.empty() || arrays.size() > layout.arrays.size()) {
    throw InputError("the layout '{}' has {} arrays, not {}", layout.name, layout.arrays.size(), arrays.size());
  }
  std::optional<Extent> known;
  if (shape) known = {std::get<1>(*shape), std::get<0>(*shape)};
  Extent extent;
  StampArrays views;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    known = extent = take_shape(arrays[i], layout.arrays[i], known);
    views[layout.arrays[i].name] = {arrays[i].data(), arrays[i].size()};
  }
  Decoded decoded = decode(layout, extent, views, repeats);
  // Inspecting takes many times as long as decoding.
  if (!decoded.has_zero_stamp) return timing_fields(std::move(decoded));
  Dump dump{layout, extent, repeats, {}};
  for (const auto& [name, words] : views) dump.arrays[name].assign(words.begin(), words.end());
  return timing_fields(decode_and_inspect(dump));
}

std::int64_t stamp_difference(const std::array<std::uint16_t, 6>& words) {
  return (Timestamp(words[3], words[4], words[5]) - Timestamp(words[0], words[1], words[2])).count();
}

nb::dict load_run(const std::filesystem::path& folder) {
  RunRecord run = read_run(folder);
  const Decoded decoded = decode_run(run);
  std::vector<Finding> findings = decoded.findings;
  if (run.truth)
    std::ranges::move(check_against_truth(decoded, *run.truth, run.had_jitter()).findings,
                      std::back_inserter(findings));
  return run_fields(std::move(run), decoded, findings);
}

}  // namespace

Layout layout_from(const std::vector<std::string>& assignments) {
  Settings settings;
  for (const std::string& assignment : assignments) settings.assign(assignment);
  Layout layout = read_layout(settings, "layout");
  layout.sync = read_sync(settings, "sync", layout.sync);
  return layout;
}

nb::list finding_fields(const std::vector<Finding>& findings) {
  nb::list all;
  for (const Finding& finding : findings) {
    nb::list pes;
    for (const Coord at : finding.pes) pes.append(nb::make_tuple(at.x, at.y));
    all.append(nb::make_tuple(finding.kind, finding.message, pes, finding.fails));
  }
  return all;
}

nb::dict timing_fields(Decoded decoded) {
  nb::dict phases;
  for (Phase& phase : decoded.phases)
    phases[phase.name.c_str()] = cycles_per_pe(decoded.extent, std::move(phase.elapsed));
  // A PE that is not valid has a finding.
  std::vector<std::uint8_t> valid(decoded.valid.size(), 1);
  if (!decoded.findings.empty()) valid.assign(decoded.valid.begin(), decoded.valid.end());
  nb::dict fields;
  fields["repeats"] = decoded.repeats;
  fields["cycles"] = cycles_per_pe(decoded.extent, std::move(decoded.elapsed));
  fields["valid"] = per_pe(decoded.extent, std::move(valid)).attr("view")("bool");
  fields["starts"] = cycles_per_pe(decoded.extent, std::move(decoded.starts));
  fields["phases"] = phases;
  fields["mean_cycles"] = decoded.mean_cycles;
  fields["span_cycles"] = decoded.span_cycles;
  fields["findings"] = finding_fields(decoded.findings);
  return fields;
}

nb::dict run_fields(RunRecord run, const Decoded& decoded, const std::vector<Finding>& findings) {
  const Extent extent = run.dump.extent;
  nb::dict words;
  for (auto& [name, array] : run.dump.arrays) {
    const ArrayFormat& format = run.dump.layout.array(name);
    words[name.c_str()] = to_array(std::move(array))
                              .attr("reshape")(extent.height, extent.width, format.elements,
                                               "order"_a = format.order == CopyOrder::row_major ? "C" : "F");
  }
  Truth truth = std::move(run.truth).value_or(Truth{});
  nb::dict fields;
  fields["scenario"] = run.scenario;
  fields["profile"] = run.profile;
  fields["simulated"] = run.simulated;
  fields["clock_hz"] = run.clock_hz;
  fields["words"] = words;
  fields["timing"] = timing_fields(decoded);
  fields["findings"] = finding_fields(findings);
  fields["truth_start"] = per_pe(extent, std::move(truth.start));
  fields["truth_end"] = per_pe(extent, std::move(truth.end));
  return fields;
}

void bind_timing(nb::module_& module) {
  module.def("decode", decode_arrays, "arrays"_a.noconvert(), "assignments"_a, "shape"_a.none(), "repeats"_a);
  module.def("stamp_difference", stamp_difference);
  module.def("load_run", load_run);
}

}  // namespace tickmesh::host::python
