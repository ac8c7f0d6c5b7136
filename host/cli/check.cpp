// tickmesh check decoder, and tickmesh check script: prove a user's timing code right, or name its fault.
#include <algorithm>

#include <fmt/format.h>

#include "common/error.h"
#include "common/status_line.h"
#include "host/check/decoder/check.h"
#include "host/check/script/check.h"
#include "host/cli/report.h"
#include "host/cli/subcommands.h"

namespace tickmesh::host::cli {
namespace {

constexpr unsigned decoder_seconds = 10;
constexpr unsigned script_seconds = 600;

const std::vector<Option> decoder_options{
    {"layout", "NAME", "decoder: where the stamps lie: a preset (by default, packed) or a .toml file"},
    {"sync", "CORNER", "decoder: where the wave starts: north-west (the default), south-east or none"},
    {"args", "ROLE,...", "decoder: what each parameter is: an array's name, width, height, side or repeats"},
    {"returns", "NAME,...", "decoder: what each result is: mean, span, max, min, median, durations or _"},
    {"form", "FORM", "decoder: how arrays are passed: mesh (h, w, n), pe (n) or flat"},
    {"dtype", "TYPE", "decoder: the arrays' type: float32 or uint32"},
    {"out", "FOLDER", "decoder: where failing inputs are saved (by default, check-failures)"},
};

const std::vector<Option> script_options{
    {"expect", "LABEL=FIGURE", "script: what a printed number is, as in 'cycles=span(40,52)/10'; may be repeated"},
    {"reference", "STAMP", "script: the reference stamp, by its line, FILE:LINE or variable"},
    {"set", "KEY=VALUE", "script: set a key of the simulator; may be repeated"},
    {"engine", "NAME", "script: native (the default), rtl or lockstep"},
    {"threads", "N", "script: the simulator's threads"},
};

void refuse_options(const Arguments& arguments, const std::vector<Option>& options) {
  for (const Option& option : options) {
    if (arguments.has(option.name))
      throw InputError("check {} has no option '--{}'", arguments.operands[0], option.name);
  }
}

std::string python_of(const Arguments& arguments) { return arguments.value("python").value_or(default_python()); }

check::DecoderCheck read_decoder_check(const Arguments& arguments) {
  refuse_options(arguments, script_options);
  if ((arguments.operands.size() == 2) != arguments.command.empty()) {
    throw InputError("check decoder takes FILE.py:FUNCTION, a program, or a command after '--'");
  }
  Settings options = arguments.as_settings();
  check::DecoderCheck wanted;
  Layout& layout = wanted.layout = read_layout(options, "--layout");
  if (layout.reference && layout.sync.origin == SyncOrigin::none) layout.sync.origin = SyncOrigin::north_west;
  layout.sync.origin = options.choice("--sync", sync_origin_names, layout.sync.origin);
  layout.validate();
  if (options.has("--form")) wanted.form = options.choice("--form", check::form_names, check::Form::mesh);
  if (options.has("--dtype")) wanted.type = options.choice("--dtype", check::word_type_names, check::WordType::float32);
  for (const std::string& name : arguments.items("returns")) {
    wanted.returns.push_back(name == "_" ? std::nullopt : std::optional(check::statistic_named(name)));
  }
  wanted.out = options.text("--out", "check-failures");

  const unsigned seconds = options.integer("--timeout", decoder_seconds, 1);
  const std::vector<std::string> words =
      arguments.command.empty() ? std::vector{arguments.operands[1]} : arguments.command;
  wanted.name = fmt::to_string(fmt::join(words, " "));
  if (const std::size_t colon = words[0].rfind(".py:"); colon != std::string::npos && words.size() == 1) {
    const check::PythonFunction function{words[0].substr(0, colon + 3), words[0].substr(colon + 4),
                                         python_of(arguments), arguments.items("args")};
    wanted.open = [=] { return check::python_subject(function, layout, seconds); };
  } else if (arguments.command.empty() && words[0].ends_with(".py")) {
    throw InputError("name the function, as in {0}:decode; or to run it as a program, give '-- python3 {0}'", words[0]);
  } else {
    for (const char* option : {"args", "form", "dtype"}) {
      if (arguments.has(option)) throw InputError("--{} is only for FILE.py:FUNCTION", option);
    }
    wanted.open = [=] { return check::program_subject(words, layout, seconds); };
  }
  return wanted;
}

check::ScriptCheck read_script_check(const Arguments& arguments) {
  refuse_options(arguments, decoder_options);
  if (arguments.command.empty() || arguments.operands.size() > 1)
    throw InputError("check script needs a command after '--'");
  // Refuse a bad setting now, and not in the middle of the command.
  static_cast<void>(
      SessionSettings{arguments.assignments(), std::filesystem::current_path()}.simulator(sim::Arch::wse2));
  check::ScriptCheck wanted{{arguments.command, python_of(arguments), arguments.assignments(),
                             arguments.as_settings().integer("--timeout", script_seconds, 1)},
                            {},
                            arguments.value("reference").value_or("")};
  for (const std::string& text : arguments.values("expect"))
    wanted.expectations.push_back(check::parse_expectation(text));
  return wanted;
}

Exit run_check(const Arguments& arguments) {
  const std::string& kind = arguments.operands[0];
  if (kind != "decoder" && kind != "script") throw InputError("check takes 'decoder' or 'script', not '{}'", kind);
  std::optional<StagedFile> junit = open_output(arguments, "junit", ".xml");
  std::optional<StatusLine> status("check " + kind);
  const check::CheckResult result = kind == "decoder" ? check::check_decoder(read_decoder_check(arguments))
                                                      : check::check_script(read_script_check(arguments));
  status.reset();
  if (junit) junit->commit(to_junit(result));
  fmt::print("{}", arguments.json() ? to_json(result) : to_text(result));
  if (result.verdict() == check::Verdict::inconclusive) return Exit::bad_input;
  return result.verdict() == check::Verdict::passed ? Exit::passed : Exit::failed;
}

}  // namespace

Subcommand check_subcommand() {
  std::vector<Option> options = decoder_options;
  options.insert(options.end(), script_options.begin(), script_options.end());
  options.insert(options.end(), {{"python", "PROGRAM", "the interpreter, and so the NumPy, to run the code with"},
                                 {"timeout", "SECONDS", "how long one run may take (by default, 10 and 600)"},
                                 {"junit", "FILE", "also write the result as JUnit XML"},
                                 json_option});
  return {.name = "check",
          .usage = "decoder (FILE.py:FUNCTION | PROGRAM | -- COMMAND...) | script -- COMMAND...",
          .summary = "Prove a decoder's or a script's timing code right, or name its fault",
          .options = std::move(options),
          .min_operands = 1,
          .max_operands = 2,
          .takes_command = true,
          .run = run_check};
}

}  // namespace tickmesh::host::cli
