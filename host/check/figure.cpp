#include "host/check/figure.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>

#include <fmt/format.h>

namespace tickmesh::host::check {
namespace {

constexpr std::size_t max_label = 60;
constexpr std::size_t max_shown_values = 6;
constexpr double float32_precision = 2e-7;

// In the order of Sense.
constexpr std::array<std::string_view, 8> vocabulary{
    " start starts started begin end ends ended stop stamp stamps timestamp timestamps ts tsc tic toc ref refs "
    "reference counter counters raw word words buf buffer memcpy hwl at marker markers offset offsets ",
    " cycle cycles cyc ticks elapsed duration durations latency span makespan time times runtime perf us ns ms ",
    " cycle cycles cyc ticks ",
    " mean average avg median max maximum min minimum slowest fastest worst longest shortest ",
    " mean average avg ",
    " span makespan ",
    " total ",
    " repeat repeats reps repetitions iter iters iterations loop loops count steps runs ",
};

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }
bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_word_part(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

struct Number {
  double value = 0;
  std::size_t length = 0;
  double tolerance = 0;
};

// Any but a whole number was rounded to its last digit.
double rounding_of(std::string_view digits) {
  const std::size_t mark = std::min(digits.find_first_of("eE"), digits.size());
  const std::size_t point = digits.find('.');
  if (point == std::string_view::npos && mark == digits.size()) return whole_rounding;
  const int exponent = mark < digits.size() ? std::atoi(std::string(digits.substr(mark + 1)).c_str()) : 0;
  const auto decimals = static_cast<int>(point < mark ? mark - point - 1 : 0);
  return 0.501 * std::pow(10.0, exponent - decimals);
}

// The length of "1,234,567", if the text starts with such a number. A row of a CSV file is not one.
std::size_t grouped_length(std::string_view text) {
  const std::string_view run = text.substr(0, text.find_first_not_of("0123456789,"));
  const std::string_view digits = run.substr(0, run.find_last_not_of(',') + 1);
  if (digits.size() < 5 || digits.size() % 4 == 0) return 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if ((digits[i] == ',') != ((digits.size() - i) % 4 == 0)) return 0;
  }
  return digits.size();
}

std::optional<Number> number_at(std::string_view text, bool allow_groups) {
  const char* end = text.data() + text.size();
  Number number;
  if (std::uint64_t bits = 0; text.starts_with("0x")) {
    const auto parsed = std::from_chars(text.data() + 2, end, bits, 16);
    if (parsed.ec == std::errc()) return Number{static_cast<double>(bits), std::size_t(parsed.ptr - text.data()), 0};
  }
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  if (const std::size_t length = allow_groups ? grouped_length(text.substr(sign)) : 0; length != 0) {
    std::string plain(text.substr(0, text.find_first_not_of("0123456789.", sign + length)));
    const std::size_t commas = std::erase(plain, ',');
    number = number_at(plain, false).value_or(number);
    number.length += commas;
    return number;
  }
  const auto parsed = std::from_chars(text.data(), end, number.value);
  if (parsed.ec != std::errc()) return std::nullopt;
  if (!std::isfinite(number.value) && parsed.ptr != end && is_word_part(*parsed.ptr)) return std::nullopt;  // "info"
  number.length = parsed.ptr - text.data();
  number.tolerance = std::isfinite(number.value) ? rounding_of(text.substr(0, number.length)) : 0;
  return number;
}

// A line as its numbers, and the text before each and after the last.
struct Line {
  std::vector<Number> numbers;
  std::vector<std::string> texts{""};
};

Line split_line(std::string_view text, bool in_list) {
  Line line;
  const bool has_words = std::ranges::count_if(text, is_letter) > 2;
  for (std::size_t i = 0; i < text.size();) {
    const bool boundary = i == 0 || !is_word_part(text[i - 1]);
    const bool prose = has_words && !in_list && i > 0 && text[i - 1] == ' ';
    if (const auto number = boundary ? number_at(text.substr(i), prose) : std::nullopt) {
      line.numbers.push_back(*number);
      line.texts.emplace_back();
      i += number->length;
    } else {
      in_list = text[i] == '[' || (in_list && text[i] != ']');
      line.texts.back() += text[i++];
    }
  }
  return line;
}

// From the first word to the last. NumPy's wrappers, as in "np.float64(3.5)", are not words.
std::string words_of(std::string_view text) {
  const std::string_view own = text.substr(0, std::min(text.find("np."), text.find("array(")));
  const auto* first = std::ranges::find_if(own, is_letter);
  const auto last = std::ranges::find_if(own | std::views::reverse, is_word_part).base();
  return first < last ? std::string(first, last).substr(0, max_label) : "";
}

class Reader {
 public:
  Reader(std::string place, std::string file) : place_(std::move(place)), file_(std::move(file)) {}

  void read(std::string_view text) {
    const Line line = split_line(text, depth_ > 0);
    std::string skeleton;
    for (const std::string& part : line.texts) skeleton += words_of(part) + "#";
    const bool bare = skeleton.size() == line.texts.size();
    if (bare) skeleton = heading_;
    const std::size_t key = std::hash<std::string>()(skeleton);
    const std::vector<std::string> headings = bare ? headings_for(line.numbers.size()) : std::vector<std::string>();

    std::string label = bare ? words_of(heading_) : "";
    std::size_t figures = 0;
    for (std::size_t i = 0; i < line.numbers.size(); ++i) {
      const std::string words = headings.empty() ? words_of(line.texts[i]) : headings[i];
      if (!words.empty()) label = words;
      follow_brackets(line.texts[i]);
      if (!in_list_ || !words.empty())
        begin(fmt::format("{}/{:x}/{}", place_, key, figures++), label, line.texts[i + 1]);
      in_list_ = depth_ > 0;
      found_.back().values.push_back(line.numbers[i].value);
      found_.back().tolerance = std::max(found_.back().tolerance, line.numbers[i].tolerance);
    }
    follow_brackets(line.texts.back());
    if (!bare) heading_ = line.numbers.empty() ? text : words_of(line.texts.back());
  }

  std::vector<Figure> take() { return std::move(found_); }

 private:
  void begin(const std::string& column, const std::string& label, std::string_view after) {
    const std::string next = words_of(after.substr(0, after.find_first_of(",;:=")));
    found_.push_back({column, rows_[column]++, label, next.substr(0, next.find(' ')), file_});
  }

  // An escape sequence has a bracket that nothing closes, so words end a list too.
  void follow_brackets(std::string_view text) {
    for (const char c : text) {
      if (c == '[') ++depth_;
      if (c == ']' && depth_ > 0) --depth_;
      if (is_letter(c)) depth_ = 0;
      if (depth_ == 0) in_list_ = false;
    }
  }

  // A table's headings, if the last line of words has one for each number.
  [[nodiscard]] std::vector<std::string> headings_for(std::size_t count) const {
    std::vector<std::string> headings;
    for (const auto part : std::views::split(heading_, heading_.find(',') == std::string::npos ? ' ' : ',')) {
      if (std::string words = words_of({part.begin(), part.end()}); !words.empty())
        headings.push_back(std::move(words));
    }
    if (headings.size() != count || count < 2 || heading_.find(':') != std::string::npos) headings.clear();
    return headings;
  }

  std::string place_;
  std::string file_;
  std::string heading_;
  int depth_ = 0;
  bool in_list_ = false;
  std::map<std::string, std::size_t> rows_;
  std::vector<Figure> found_;
};

// In lower case with a space around each, "tscStart_buf" being three.
std::string spaced_words(std::string_view text) {
  std::string words = " ";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (i > 0 && std::isupper(c) != 0 && std::islower(static_cast<unsigned char>(text[i - 1])) != 0) words += ' ';
    words += is_letter(text[i]) ? static_cast<char>(std::tolower(c)) : ' ';
  }
  return words + ' ';
}

}  // namespace

std::string Figure::name() const {
  const std::string& words = label.empty() ? unit : label;
  if (words.empty()) return file.empty() ? "an unlabelled number" : file;
  return file.empty() ? fmt::format("'{}'", words) : fmt::format("'{}' in {}", words, file);
}

bool Figure::is_close(double value, double expected) const {
  return std::abs(value - expected) <= std::max(tolerance, float32_precision * std::abs(expected));
}

std::vector<Figure> figures_in(std::string_view text, const std::string& place, const std::string& file) {
  Reader reader(place, file);
  for (const auto line : std::views::split(text, '\n')) reader.read({line.begin(), line.end()});
  return reader.take();
}

bool says(const Figure& figure, Sense sense) {
  // The next word may be the next figure's label, so it counts only as a unit or for want of anything else.
  const bool with_unit = sense == Sense::duration || sense == Sense::cycles || figure.label.empty();
  const std::string words = spaced_words(figure.label + " " + (figure.label.empty() ? figure.file : "") + " " +
                                         (with_unit ? figure.unit : ""));
  return std::ranges::any_of(std::views::split(vocabulary.at(static_cast<std::size_t>(sense)), ' '), [&](auto word) {
    return !word.empty() && words.find(" " + std::string(word.begin(), word.end()) + " ") != std::string::npos;
  });
}

bool same_values(const Figure& a, const Figure& b, double slack) {
  return std::ranges::equal(a.values, b.values, [&](double x, double y) {
    if (x == y || (std::isnan(x) && std::isnan(y))) return true;
    return (x != std::floor(x) || y != std::floor(y)) && std::abs(x - y) <= slack * std::min(std::abs(x), std::abs(y));
  });
}

std::string show(const std::vector<double>& values) {
  if (values.size() == 1) return fmt::format("{}", values[0]);
  const auto shown = static_cast<std::ptrdiff_t>(std::min(values.size(), max_shown_values));
  return fmt::format("[{}{}]", fmt::join(values.begin(), values.begin() + shown, ", "),
                     values.size() > max_shown_values ? ", ..." : "");
}

}  // namespace tickmesh::host::check
