#include "host/check/result.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "host/check/formula.h"
#include "host/results/json.h"
#include "host/results/junit.h"

namespace tickmesh::host::check {
namespace {

constexpr std::size_t page_width = 110;
constexpr std::size_t max_named_figures = 12;
constexpr std::size_t max_listed_readings = 24;
constexpr std::array<std::string_view, 3> verdict_names{"passed", "failed", "inconclusive"};

std::string_view name_of(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

// A label and its text, wrapped in a column of its own. Nothing if there is no text.
std::string field(std::string_view label, std::string_view text, std::size_t indent = 12) {
  std::string lines;
  for (; !text.empty(); label = "") {
    std::size_t length = std::min(text.find('\n'), text.size());
    if (length > page_width - indent)
      length = std::min(text.rfind(' ', page_width - indent), text.find(' ', page_width));
    length = std::min(length, text.size());
    lines += fmt::format("{:<{}}{}\n", label, indent, text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return lines;
}

double true_figure(const StampTable& table, Pair pair, Statistic statistic) {
  return evaluate({pair, statistic}, table)[0];
}

std::string to_text(const StampTable& table) {
  std::string stamps;
  for (std::size_t i = 0; i < table.stamps.size(); ++i) {
    const std::optional<Wave> wave = table.extent.area() > 1 ? table.wave(i) : std::nullopt;
    stamps += fmt::format("{} on {} of {} PEs{}\n", table.stamps[i].name(), table.stamps[i].pe_count(), table.extent,
                          wave ? fmt::format(", in a wave from the {}", name_of(wave->travel.origin)) : "");
  }
  if (!table.unreached.empty()) stamps += fmt::format("{} on no PE\n", fmt::join(table.unreached, ", "));
  std::string pairs;
  for (const Pair pair : table.pairs()) {
    pairs += fmt::format("{}: mean {:.2f}, span {}\n", table.name(pair), true_figure(table, pair, Statistic::mean),
                         true_figure(table, pair, Statistic::span));
  }
  return field("Stamps", stamps) + field("Truth", pairs);
}

std::string details(const Diagnosis& diagnosis) {
  const auto values = [](const std::vector<double>& some) { return some.empty() ? "" : show(some); };
  const std::string figures = diagnosis.figures.size() > 1 ? fmt::to_string(fmt::join(diagnosis.figures, ", ")) : "";
  return field("", diagnosis.message, 2) + field("  input", diagnosis.input) +
         field("  expected", values(diagnosis.expected)) + field("  actual", values(diagnosis.actual)) +
         field("  spoils", figures) + field("  saved in", diagnosis.saved) +
         field("  strikes", info(diagnosis.fault).strikes) + field("  fix", info(diagnosis.fault).fix) +
         field("  output", diagnosis.output);
}

// JSON has no infinity or NaN, and those are answers that we have to report.
Json to_json(const std::vector<double>& values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(std::isfinite(value) ? Json(value) : Json(fmt::to_string(value)));
  if (list.empty()) return nullptr;
  return list.size() == 1 ? list[0] : list;
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json to_json(const Diagnosis& diagnosis) {
  const FaultInfo& fault = info(diagnosis.fault);
  return {{"kind", fault.id},
          {"title", fault.title},
          {"message", diagnosis.message},
          {"fails", diagnosis.fails},
          {"figures", diagnosis.figures},
          {"expected", to_json(diagnosis.expected)},
          {"actual", to_json(diagnosis.actual)},
          {"input", text_or_null(diagnosis.input)},
          {"saved", text_or_null(diagnosis.saved)},
          {"strikes", text_or_null(fault.strikes)},
          {"fix", text_or_null(fault.fix)},
          {"output", text_or_null(diagnosis.output)}};
}

Json to_json(const StampTable& table) {
  Json device{{"width", table.extent.width},
              {"height", table.extent.height},
              {"stamps", Json::array()},
              {"unreached", table.unreached},
              {"pairs", Json::array()}};
  for (std::size_t i = 0; i < table.stamps.size(); ++i) {
    const std::optional<Wave> wave = table.wave(i);
    device["stamps"].push_back({{"source", table.stamps[i].source},
                                {"variable", text_or_null(table.stamps[i].variable)},
                                {"pes", table.stamps[i].pe_count()},
                                {"wave", wave ? Json(name_of(wave->travel.origin)) : Json()},
                                {"root_bias_cycles", wave ? Json(wave->root_bias) : Json()}});
  }
  for (const Pair pair : table.pairs()) {
    device["pairs"].push_back({{"from", pair.from},
                               {"to", pair.to},
                               {"mean_cycles", true_figure(table, pair, Statistic::mean)},
                               {"span_cycles", true_figure(table, pair, Statistic::span)}});
  }
  return device;
}

}  // namespace

void CheckResult::add(Diagnosis diagnosis) {
  const auto rank = [](const Diagnosis& each) { return std::pair(!each.fails, each.fault); };
  const auto place = std::ranges::upper_bound(diagnoses, rank(diagnosis), {}, rank);
  if (place == diagnoses.begin() || rank(place[-1]) != rank(diagnosis) || place[-1].figures.empty()) {
    diagnoses.insert(place, std::move(diagnosis));
    return;
  }
  std::vector<std::string>& named = place[-1].figures;
  for (std::string& figure : diagnosis.figures) {
    if (named.size() < max_named_figures && std::ranges::count(named, figure) == 0) named.push_back(std::move(figure));
  }
}

Verdict CheckResult::verdict() const {
  if (std::ranges::any_of(diagnoses, &Diagnosis::fails)) return Verdict::failed;
  return doubt.empty() ? Verdict::passed : Verdict::inconclusive;
}

std::string to_text(const CheckResult& result) {
  std::string text = field("Checked", result.subject);
  for (const auto& [label, fact] : result.facts) text += field(label, fact);
  for (const StampTable& table : result.devices) text += to_text(table);
  std::string readings;
  for (const Reading& reading : result.readings | std::views::take(max_listed_readings)) {
    readings += fmt::format("{} = {}: {}\n", reading.figure, show(reading.values), reading.meaning);
  }
  text += field("Figures", readings);
  for (const Diagnosis& diagnosis : result.diagnoses) {
    text += fmt::format("\n{} {}: {}\n{}", diagnosis.fails ? "error" : "warning", info(diagnosis.fault).id,
                        info(diagnosis.fault).title, details(diagnosis));
  }
  if (result.verdict() == Verdict::inconclusive) return text + "\n" + field("INCONCLUSIVE", result.doubt, 14);
  return text + (result.verdict() == Verdict::passed ? "\nPASSED\n" : "\nFAILED\n");
}

std::string to_json(const CheckResult& result) {
  Json json{{"check", result.check},
            {"subject", result.subject},
            {"passed", result.verdict() == Verdict::passed},
            {"verdict", name_of(result.verdict())},
            {"doubt", text_or_null(result.doubt)}};
  for (const char* list : {"findings", "warnings", "figures", "devices"}) json[list] = Json::array();
  for (const Diagnosis& each : result.diagnoses) json[each.fails ? "findings" : "warnings"].push_back(to_json(each));
  for (const Reading& reading : result.readings) {
    json["figures"].push_back({{"name", reading.figure},
                               {"value", to_json(reading.values)},
                               {"meaning", reading.meaning},
                               {"truth", to_json(reading.truth)}});
  }
  for (const StampTable& table : result.devices) json["devices"].push_back(to_json(table));
  return json_text(json);
}

std::string to_junit(const CheckResult& result) {
  std::vector<Fault> listed = result.tried;
  for (const Diagnosis& diagnosis : result.diagnoses) listed.push_back(diagnosis.fault);
  std::vector<JUnitCase> cases;
  for (const Fault fault : std::set(listed.begin(), listed.end())) {
    JUnitCase test{result.subject, fmt::format("{}: {}", info(fault).id, info(fault).title)};
    for (const Diagnosis& diagnosis : result.diagnoses) {
      if (diagnosis.fault != fault) continue;
      if (diagnosis.fails) test.status = JUnitCase::Status::failed;
      (diagnosis.fails ? test.message : test.output) += diagnosis.message + "\n";
      test.output += details(diagnosis);
    }
    cases.push_back(std::move(test));
  }
  if (!result.doubt.empty()) cases.push_back({result.subject, "inconclusive", JUnitCase::Status::error, result.doubt});
  return junit_xml("tickmesh check " + result.check, cases);
}

}  // namespace tickmesh::host::check
