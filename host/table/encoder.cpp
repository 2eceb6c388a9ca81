#include "table/encoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>

#include "greedy/error.hpp"
#include "table/cells.hpp"
#include "table/shares.hpp"

namespace greedy {
namespace {

[[noreturn]] void refuse(const Table& table, Index row, Index column) {
  const std::string_view word = table.word(row, column);
  if (word.empty()) throw DataError(table.cell_label(row, column) + ": the value is missing");
  const char* advice = "if it marks a missing value, give it to --missing";
  if (std::ranges::any_of(word, [](char c) { return c >= '0' && c <= '9'; })) {
    advice =
        "numbers must have one kind of decimal mark (see --decimal), and no units or thousands separators; "
        "for a "
        "column of text, give --ignore or --categorical";
  } else if (table.names.empty() && table.lines[row] == 1) {
    advice = "if this row is a header, give --header";
  }
  throw DataError(fmt::format("{}: {} is not a finite number; {}", table.cell_label(row, column),
                              in_quotes(word), advice));
}

/// One feature column on its way.
struct Source {
  Index column;
  const ColumnEncoding* encoding;  ///< Null if no cell may be missing.
  std::unordered_map<std::string_view, Index> levels{};
  Index lacking = 0;  ///< Cells that are missing, or hold no known level.
  Index first_lacking = 0;

  /// Returns the end of the features that it wrote.
  double* encode(const Table& table, Index row, double* out) {
    const double value = column == kZeroColumn ? 0 : table.value(row, column);
    if (!levels.empty()) {
      const auto level =
          std::isnan(value) ? levels.find(table.word(row, column)) : levels.find(number_text(value));
      std::fill_n(out, encoding->levels.size(), 0);
      level == levels.end() ? count_lacking(row) : void(out[level->second] = 1);
      return out + encoding->levels.size();
    }
    *out = std::isnan(value) ? fill(table, row) : value;
    return out + 1;
  }

  double fill(const Table& table, Index row) {
    if (encoding == nullptr || !table.word(row, column).empty()) refuse(table, row, column);
    count_lacking(row);
    return encoding->fill;
  }

  void count_lacking(Index first_row, Index count = 1) {
    if (lacking == 0) first_lacking = first_row;
    lacking += count;
  }
};

}  // namespace

Encoder::Encoder(TableSchema schema, Notify notify)
    : schema_(std::move(schema)), outputs_(std::ssize(schema_.target_positions)), notify_(std::move(notify)) {
  for (const ColumnEncoding& encoding : schema_.encodings)
    features_ += std::max<Index>(std::ssize(encoding.levels), 1);
}

Encoder::Encoder(const Model& model, Notify notify)
    : schema_(model.parameters().schema),
      features_(model.features()),
      outputs_(model.outputs()),
      notify_(std::move(notify)) {}

Columns Encoder::match(const Table& table) const {
  return match_columns(table, schema_, schema_.encodings.empty() ? features_ : std::ssize(schema_.encodings),
                       outputs_);
}

std::vector<Index> Encoder::target_columns(const Table& table) const {
  Columns columns = match(table);
  if (columns.targets.empty()) throw DataError(table.source + " lacks the target column");
  return std::move(columns.targets);
}

Numbers Encoder::features(const Table& table) {
  if (features_ > table.columns) check_dense_size(table.rows(), static_cast<double>(features_), table.source);
  Numbers x{features_, Bulk<double>(table.rows() * features_)};
  encode(table, x.values.data(), x.stride);
  return x;
}

Numbers Encoder::take_features(Table& table) {
  if (features_ > table.columns) return features(table);
  encode(table, table.values.data(), table.columns);
  return {features_, std::move(table.values), table.columns};
}

void Encoder::encode(const Table& table, double* out, Index stride) {
  const Columns columns = match(table);
  if (table.format == TableFormat::libsvm) check_unknown_indices(table, columns);
  std::vector<Source> sources;
  for (const Index column : columns.features) {
    const ColumnEncoding* encoding = schema_.encodings.empty() ? nullptr : &schema_.encodings[sources.size()];
    Source& source = sources.emplace_back(Source{column, encoding});
    for (Index k = 0; encoding != nullptr && k < std::ssize(encoding->levels); ++k)
      source.levels[encoding->levels[k]] = k;
  }

  // Most often the features are the table's first columns, in place, and only a row with a gap needs work.
  const bool is_in_place =
      out == table.values.data() &&
      std::ranges::equal(columns.features, std::views::iota(Index{0}, features_)) &&
      std::ranges::all_of(sources, [](const Source& each) { return each.levels.empty(); });
  const auto is_ready = [&](Index row) {
    return is_in_place && std::none_of(out + row * stride, out + row * stride + features_,
                                       [](double value) { return std::isnan(value); });
  };
  const auto shares = in_shares(table.rows(), table.values.size(), [&](Index first, Index end) {
    std::vector<Source> own = sources;
    std::vector<double> encoded(features_);
    for (Index row = first; row < end; ++row) {
      if (is_ready(row)) continue;
      for (double* next = encoded.data(); Source& source : own) next = source.encode(table, row, next);
      std::ranges::copy(encoded, out + row * stride);
    }
    return own;
  });

  for (std::size_t j = 0; j < sources.size(); ++j) {
    Source& source = sources[j];
    for (const std::vector<Source>& share : shares)
      source.count_lacking(share[j].first_lacking, share[j].lacking);
    if (source.lacking == 0 || source.column == kZeroColumn) continue;
    const std::string where = fmt::format("{} of {} rows, from {} {} on", source.lacking, table.rows(),
                                          table.row_noun(), table.lines[source.first_lacking]);
    notify_once(table, source.column,
                source.levels.empty()
                    ? fmt::format("takes the training median, {}, where it is missing: {}",
                                  source.encoding->fill, where)
                    : fmt::format("matches no value where it is missing or new: {}", where));
  }
}

Numbers Encoder::targets(const Table& table) const {
  const std::vector<Index> columns = target_columns(table);
  const std::vector<std::string>& classes = schema_.classes;
  const auto target = [&](Index row, Index column) {
    const double value = table.value(row, column);
    if (classes.empty()) {
      if (std::isnan(value) && !table.word(row, column).empty()) refuse(table, row, column);
      return value;
    }
    const std::string text = table.text(row, column);
    if (text.empty()) return value;
    if (text == classes[0] || text == classes[1]) return text == classes[1] ? 1.0 : 0.0;
    throw DataError(fmt::format("{}: the label {} is neither {} nor {}", table.cell_label(row, column),
                                in_quotes(text), in_quotes(classes[0]), in_quotes(classes[1])));
  };
  Numbers y{outputs_, Bulk<double>(table.rows() * outputs_)};
  in_shares(table.rows(), table.values.size(), [&](Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      for (Index k = 0; k < outputs_; ++k) y.values[row * outputs_ + k] = target(row, columns[k]);
    }
    return end;
  });
  return y;
}

void Encoder::check_unknown_indices(const Table& table, const Columns& columns) {
  const Index last = std::ranges::max(columns.features);
  if (last + 1 < table.columns) {
    notify_once(table, std::max<Index>(last, 0) + 1,
                "and later ones are left out: the model has no such features");
  }
}

void Encoder::notify_once(const Table& table, Index column, const std::string& text) {
  if (!notified_.emplace(table.source, column).second) return;
  notify_(fmt::format("{}: {} {}", table.source, table.column_label(column), text));
}

Numbers number_column(const Table& table, Index column) {
  Numbers numbers{1, Bulk<double>(table.rows())};
  Source source{column, nullptr};
  for (Index row = 0; row < table.rows(); ++row) source.encode(table, row, &numbers.values[row]);
  return numbers;
}

}  // namespace greedy
