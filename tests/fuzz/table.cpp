// Delimited and LIBSVM text, all the way to the features of a fit.
#include <algorithm>
#include <cmath>
#include <regex>

#include "pieces.hpp"
#include "table/encoder.hpp"
#include "table/recipe.hpp"
#include "table/suspects.hpp"
#include "target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace greedy;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // A large LIBSVM index is legal, and only slow. One that is absurd must be refused.
  static const std::regex kLargeIndex(R"((^|\D)0*[1-9]\d{3,9}:)");
  if (bytes.find(':') != std::string_view::npos && std::regex_search(bytes.begin(), bytes.end(), kLargeIndex))
    return -1;
  const Notify ignore = [](const std::string&) {};
  const ReadOptions options{.header = size % 7 == 0};
  std::optional<Table> table =
      test::parse_both_ways(bytes, [&] { return make_text_parser(options, ignore); });
  if (table && table->rows() > 0) {
    table->erase_markers(std::vector<std::string>{"9", "x"});
    report_possible_header(*table, ignore);
    TableSchema schema = choose_targets(*table, {});
    drop_unlabeled(*table, schema.target_positions, ignore);
    choose_classes(*table, /*classifies=*/true, schema);
    choose_features(*table, {}, schema, ignore);
    Encoder encoder(schema, ignore);
    if (!std::ranges::all_of(encoder.features(*table).values,
                             [](double value) { return std::isfinite(value); })) {
      throw std::logic_error("a feature is not finite");
    }
    report_far_targets(*table, schema.target_positions, encoder.targets(*table), ignore);
  }

  const std::unique_ptr<TableParser> live = make_text_parser({.is_live = true}, ignore);
  for (std::size_t first = 0; first < size; first += 16) {
    live->feed(bytes.substr(first, 16));
    if (live->has_rows()) live->take();
  }
  live->finish();
  return 0;
} catch (const greedy::Error&) {
  return 0;
}
