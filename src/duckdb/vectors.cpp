#include "vectors.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <strings.h>

namespace anymsg::sql {
namespace {

struct FlatType {
  std::string_view format;
  duckdb_type id;
  std::size_t width = 0;  ///< If it is given, the two lay out their values alike.
};

constexpr auto flat_types = std::to_array<FlatType>({
    {"c", DUCKDB_TYPE_TINYINT, 1},
    {"C", DUCKDB_TYPE_UTINYINT, 1},
    {"s", DUCKDB_TYPE_SMALLINT, 2},
    {"S", DUCKDB_TYPE_USMALLINT, 2},
    {"i", DUCKDB_TYPE_INTEGER, 4},
    {"I", DUCKDB_TYPE_UINTEGER, 4},
    {"l", DUCKDB_TYPE_BIGINT, 8},
    {"L", DUCKDB_TYPE_UBIGINT, 8},
    {"f", DUCKDB_TYPE_FLOAT, 4},
    {"g", DUCKDB_TYPE_DOUBLE, 8},
    {"d:20,0", DUCKDB_TYPE_DECIMAL, 16},
    {"tsn:UTC", DUCKDB_TYPE_TIMESTAMP_NS, 8},
    {"tsu:UTC", DUCKDB_TYPE_TIMESTAMP_TZ, 8},
    {"tDu", DUCKDB_TYPE_INTERVAL},
    {"b", DUCKDB_TYPE_BOOLEAN},
    {"u", DUCKDB_TYPE_VARCHAR},
    {"z", DUCKDB_TYPE_BLOB},
    {"+s", DUCKDB_TYPE_STRUCT},
    {"+l", DUCKDB_TYPE_LIST},
    {"+m", DUCKDB_TYPE_MAP},
});

const FlatType& entry_for(const ArrowSchema& column) {
  const auto* const found = std::ranges::find(flat_types, column.format, &FlatType::format);
  if (found == flat_types.end()) {
    refuse(std::string("SQL has no type for the column ") + column.name);
  }
  return *found;
}

Owned<duckdb_logical_type> struct_type_of(const ArrowSchema& column) {
  std::vector<Owned<duckdb_logical_type>> owners;
  std::vector<duckdb_logical_type> types;
  std::vector<const char*> names;
  for (const ArrowSchema* const member : children_of(column)) {
    types.push_back(owners.emplace_back(logical_type_of(*member)).get());
    if (std::ranges::any_of(
            names, [&](const char* name) { return strcasecmp(name, member->name) == 0; })) {
      refuse(std::string("SQL ignores case, so it cannot tell ") + member->name +
             " from another field of " + column.name + "; choose with columns or select");
    }
    names.push_back(member->name);
  }
  return own(duckdb_create_struct_type(types.data(), names.data(), types.size()));
}

/// Returns the vector's validity, or null if all of its rows are valid. DuckDB wants each member of
/// a null struct null too.
const std::uint64_t* copy_validity(const ArrowArray& array, duckdb_vector vector,
                                   const std::uint64_t* outer) {
  if (array.null_count == 0 && outer == nullptr) return nullptr;
  const auto rows = static_cast<std::size_t>(array.length);
  duckdb_vector_ensure_validity_writable(vector);
  std::uint64_t* const words = duckdb_vector_get_validity(vector);
  if (array.null_count > 0) std::memcpy(words, array.buffers[0], (rows + 7) / 8);
  for (std::size_t word = 0; outer != nullptr && word * 64 < rows; ++word) {
    words[word] &= outer[word];
  }
  // DuckDB takes the bits after the last row to be set.
  if (rows % 64 != 0) words[rows / 64] |= ~std::uint64_t{0} << (rows % 64);
  return words;
}

template <class Cell, class Make>
void fill_rows(duckdb_vector vector, idx_t rows, const Make& make) {
  auto* const cells = static_cast<Cell*>(duckdb_vector_get_data(vector));
  for (idx_t row = 0; row < rows; ++row) cells[row] = make(row);
}

/// Hands all the text of a column to the vector in one call, and returns the vector's copy.
const char* keep_in(duckdb_vector vector, std::string_view text) {
  duckdb_vector_assign_string_element_len(vector, 0, text.data(), text.size());
  auto* const first = static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector));
  if (first->value.pointer.length != text.size()) refuse("DuckDB did not take a column's text");
  return first->value.pointer.ptr;
}

/// A short string lies in its cell, padded with zeros. A long one has its start there, and points
/// to the rest. `start(row)` is where a row starts in `text`.
template <class Start>
void copy_texts(duckdb_vector vector, idx_t rows, std::string_view text, const Start& start) {
  constexpr std::size_t longest_short = sizeof duckdb_string_t{}.value.inlined.inlined;
  const char* const kept = text.size() > longest_short ? keep_in(vector, text) : nullptr;
  auto* const cells = static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector));
  for (idx_t row = 0; row < rows; ++row) {
    const auto size = static_cast<std::uint32_t>(start(row + 1) - start(row));
    if (size > longest_short) {
      auto& cell = cells[row].value.pointer;
      cell = {size, {}, const_cast<char*>(kept + start(row))};
      std::memcpy(cell.prefix, cell.ptr, sizeof cell.prefix);
    } else {
      auto& cell = cells[row].value.inlined;
      cell = {size, {}};
      std::copy_n(text.data() + start(row), size, cell.inlined);
    }
  }
}

}  // namespace

Owned<duckdb_logical_type> logical_type_of(const ArrowSchema& column) {
  switch (const duckdb_type id = entry_for(column).id) {
    case DUCKDB_TYPE_STRUCT: return struct_type_of(column);
    case DUCKDB_TYPE_LIST:
      return own(duckdb_create_list_type(logical_type_of(*column.children[0]).get()));
    case DUCKDB_TYPE_MAP: {
      const std::span entry = children_of(*column.children[0]);
      return own(duckdb_create_map_type(logical_type_of(*entry[0]).get(),
                                        logical_type_of(*entry[1]).get()));
    }
    case DUCKDB_TYPE_DECIMAL: return own(duckdb_create_decimal_type(20, 0));
    default: return simple_type(id);
  }
}

void copy_column(const ArrowSchema& column, const ArrowArray& array, duckdb_vector vector,
                 const std::uint64_t* outer) {
  const auto rows = static_cast<idx_t>(array.length);
  if (rows == 0) return;
  const std::uint64_t* const validity = copy_validity(array, vector, outer);
  const void* const values = array.n_buffers > 1 ? array.buffers[1] : nullptr;
  const auto start = [&](idx_t row) {
    return idx_t{static_cast<const std::uint32_t*>(values)[row]};
  };
  const FlatType& type = entry_for(column);
  switch (type.id) {
    case DUCKDB_TYPE_BOOLEAN:
      return fill_rows<bool>(vector, rows, [&](idx_t row) {
        return (static_cast<const std::uint8_t*>(values)[row / 8] >> (row % 8) & 1) != 0;
      });
    case DUCKDB_TYPE_INTERVAL:
      return fill_rows<duckdb_interval>(vector, rows, [&](idx_t row) {
        return duckdb_interval{0, 0, static_cast<const std::int64_t*>(values)[row]};
      });
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB:
      return copy_texts(vector, rows, {static_cast<const char*>(array.buffers[2]), start(rows)},
                        start);
    case DUCKDB_TYPE_STRUCT:
      for (idx_t member = 0; member < children_of(column).size(); ++member) {
        copy_column(*column.children[member], *array.children[member],
                    duckdb_struct_vector_get_child(vector, member), validity);
      }
      return;
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
      fill_rows<duckdb_list_entry>(vector, rows, [&](idx_t row) {
        return duckdb_list_entry{start(row), start(row + 1) - start(row)};
      });
      if (duckdb_list_vector_reserve(vector, start(rows)) != DuckDBSuccess) throw std::bad_alloc();
      duckdb_list_vector_set_size(vector, start(rows));
      return copy_column(*column.children[0], *array.children[0],
                         duckdb_list_vector_get_child(vector));
    default: std::memcpy(duckdb_vector_get_data(vector), values, rows * type.width);
  }
}

}  // namespace anymsg::sql
