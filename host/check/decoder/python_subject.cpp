// A decoder that is a Python function. One interpreter takes a whole batch of calls, through _call_decoder.py.
#include <algorithm>
#include <sstream>

#include <nlohmann/json.hpp>

#include "common/error.h"
#include "host/check/decoder/signature.h"
#include "host/check/decoder/subject.h"
#include "host/check/process.h"
#include "host/sdk/session.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host::check {
namespace {

using nlohmann::json;

// Decoders may round to two places.
constexpr double returned_tolerance = 0.00501;

json array_argument(const Call& call, std::size_t index) {
  const ArrayFormat& format = call.dump->layout.arrays.at(index);
  const std::vector<std::uint32_t>& words = call.dump->arrays.at(format.name);
  const Extent extent = call.dump->extent;
  json shape{extent.height, extent.width, format.elements};
  if (format.swapped_shape && call.convention.form == Form::mesh) std::swap(shape[0], shape[1]);
  return {{"words", words},
          {"dtype", word_type_names.at(static_cast<std::size_t>(call.convention.type))},
          {"shape", call.convention.form == Form::flat ? json::array({words.size()}) : shape},
          {"order", format.order == CopyOrder::row_major ? "C" : "F"}};
}

json to_json(const Call& call, const std::vector<Binding>& bindings) {
  const Extent extent = call.dump->extent;
  json request{{"arguments", json::array()}};
  for (const Binding& binding : bindings) {
    json value = binding.role == Role::height ? extent.height : extent.width;
    if (binding.role == Role::repeats) value = call.dump->repeats;
    if (binding.role == Role::array) value = array_argument(call, binding.array);
    request["arguments"].push_back(json::array({binding.keyword, value}));
  }
  if (call.convention.form == Form::pe) request["each_pe"] = {extent.height, extent.width};
  return request;
}

Answer to_answer(const json& reply) {
  Answer answer{{}, reply.value("error", ""), reply.at("text")};
  if (!answer.error.empty()) answer.error = "it raised " + answer.error;
  for (const json& given : reply.value("figures", json::array())) {
    Figure figure{
        .column = "", .label = given.at("label"), .shape = given.at("shape"), .tolerance = returned_tolerance};
    if (given.at("whole")) figure.tolerance = whole_rounding;
    for (const json& value : given.at("values"))
      figure.values.push_back(std::strtod(value.get<std::string>().c_str(), nullptr));
    answer.figures.push_back(std::move(figure));
  }
  return answer;
}

class PythonSubject final : public Subject {
 public:
  PythonSubject(PythonFunction function, const Layout& layout, unsigned seconds)
      : function_(std::move(function)), seconds_(seconds), session_({}) {
    if (!std::filesystem::is_regular_file(function_.file))
      throw InputError("there is no file {}", function_.file.string());
    const json header = exchange(json::array())[0];
    if (header.at("parameters").is_null()) {
      throw InputError("{} has no function '{}'", function_.file.string(), function_.name);
    }
    std::vector<Parameter> parameters;
    for (const json& each : header.at("parameters"))
      parameters.push_back({each.at("name"), each.at("optional"), each.at("by_name")});
    bindings_ = bind_parameters(parameters, function_.roles, layout);

    const auto takes = [&](Role role) { return std::ranges::count(bindings_, role, &Binding::role) != 0; };
    const auto is_reference = [&](const Binding& each) {
      return each.role == Role::array && layout.reference && layout.arrays[each.array].name == layout.reference->array;
    };
    inputs_ = {.reference = std::ranges::any_of(bindings_, is_reference),
               .repeats = takes(Role::repeats),
               .mesh_size = takes(Role::side) || takes(Role::width) || takes(Role::height),
               .square_only = takes(Role::side),
               .arrays = true,
               .description = fmt::format("NumPy {}, --args {}", header.at("numpy").get<std::string>(),
                                          describe(bindings_, layout))};
  }

  [[nodiscard]] const Inputs& inputs() const override { return inputs_; }

  std::vector<Answer> answer(std::span<const Call> calls) override {
    json requests = json::array();
    for (const Call& call : calls) requests.push_back(to_json(call, bindings_));
    const std::vector<json> replies = exchange(requests, calls);
    std::vector<Answer> answers;
    std::transform(replies.begin() + 1, replies.end(), std::back_inserter(answers), to_answer);
    for (Answer& answer : answers) answer.text += answer.figures.size() < 2 && answer.error.empty() ? printed_ : "";
    return answers;
  }

 private:
  // The signature, and then a reply for each request.
  std::vector<json> exchange(const json& requests, std::span<const Call> calls = {}) {
    const TemporaryFolder folder;
    const json request{{"file", std::filesystem::absolute(function_.file)},
                       {"function", function_.name},
                       {"replies", folder.path() / "replies"},
                       {"calls", requests}};
    // The SDK's modules are on the path, since the function often lies in a host script that imports them.
    std::map<std::string, std::string> environment = session_.environment(function_.python);
    const Captured run =
        run_captured({.words = {environment.at("TICKMESH_PYTHON"), data_folder() / "python/tickmesh/_call_decoder.py"},
                      .environment = environment,
                      .seconds = seconds_},
                     request.dump());
    printed_ = run.last_output();
    std::vector<json> replies;
    std::istringstream lines(read_start_of(folder.path() / "replies"));
    for (std::string line; std::getline(lines, line) && !lines.eof();) replies.push_back(json::parse(line));
    if (replies.size() > requests.size()) return replies;
    throw Stopped{{.fault = run.timed_out() ? Fault::hang : Fault::crash,
                   .message = fmt::format("Python {} while it {}.", run.ending(),
                                          replies.empty() ? "imported the file" : "ran the function"),
                   .input = replies.empty() ? "" : program_input(*calls[replies.size() - 1].dump),
                   .output = printed_}};
  }

  PythonFunction function_;
  unsigned seconds_;
  Session session_;
  std::vector<Binding> bindings_;
  Inputs inputs_;
  std::string printed_;
};

}  // namespace

std::unique_ptr<Subject> python_subject(PythonFunction function, const Layout& layout, unsigned seconds) {
  return std::make_unique<PythonSubject>(std::move(function), layout, seconds);
}

}  // namespace tickmesh::host::check
