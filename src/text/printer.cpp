#include <algorithm>

#include <anymsg/text.hpp>

#include "base/output.hpp"
#include "base/raw_field.hpp"
#include "base/scoped_value.hpp"
#include "message/access.hpp"
#include "message/required.hpp"
#include "schema/scalar_text.hpp"
#include "select/redaction.hpp"
#include "text/labels.hpp"
#include "wire/any.hpp"

namespace anymsg {
namespace {

using namespace detail;

/// Whether every parser of the text format accepts this type URL in brackets.
bool is_plain_url(std::string_view url) {
  return std::ranges::all_of(url, [](char c) { return is_word(c) || c == '.' || c == '/'; });
}

/// The height of the tree, counted in messages. A parser counts up to twice as many levels, since
/// map entries are levels too.
std::size_t height_of(const Node& node, const MessageDef& type) {
  std::size_t below = 0;
  for_each_child(node, type, [&](const Node& child, const MessageDef& child_type) {
    below = std::max(below, height_of(child, child_type));
  });
  return below + 1;
}

class TextPrinter {
 public:
  TextPrinter(std::string& out, const TextWriteOptions& options) : out_(out), options_(options) {}

  void print_fields(const Node& node, const MessageDef& type) {
    if (type.well_known == WellKnown::Any && print_expanded_any(node, type)) return;
    if (redacts(options_)) return print_redacted_fields(node, type);
    if (options_.print_defaults) {
      for (const FieldDef& field : type.declared()) {
        if (node.has(field) || (!field.has_presence && !field.is_repeated)) {
          print_field(node, field);
        }
      }
    } else {
      for_each_by_number(node, type, [&](const FieldDef& field) { print_field(node, field); });
    }
    if (options_.print_unknown) print_unknown(node.unknown_bytes(type));
  }

 private:
  void print_redacted_fields(const Node& node, const MessageDef& type) {
    const Marks marks(node, type);
    if (marks.hides_all()) begin_line("# ", concat(redaction_mark, "\n"));
    for (const FieldDef& field : type.declared()) {
      // The bytes of a redacted payload have marks in them.
      const bool is_hidden = marks.hides(field) || (is_any_value(field) && node.has(field));
      if (node.has(field) && !is_hidden) print_field(node, field);
      if (is_hidden) begin_line(label_of(field), concat(": ", redaction_mark, "\n"));
    }
    if (options_.print_unknown && marks.hides_unknown()) {
      begin_line("# unknown fields: ", concat(redaction_mark, "\n"));
    }
  }

  void begin_line(std::string_view label, std::string_view after) {
    out_.append(2 * depth_, ' ').append(label).append(after);
  }

  template <class PrintContents>
  void print_block(std::string_view label, const PrintContents& print_contents) {
    begin_line(label, " {\n");
    {
      const ScopedValue deeper(depth_, depth_ + 1);
      print_contents();
    }
    begin_line("}", "\n");
  }

  void print_field(const Node& node, const FieldDef& field) {
    const std::string label = label_of(field);
    if (field.is_map()) {
      node.map(field)->for_each([&](const MapBlock::Entry& entry) {
        print_block(label, [&] {
          print_value("key", slot_of(entry.key), field.map_key());
          print_value("value", slot_of(entry.value), field.map_value());
        });
      });
    } else if (field.is_list()) {
      for (std::size_t index = 0; index < node.list_size(field); ++index) {
        print_value(label, node.element(field, index), field);
      }
    } else {
      print_value(label, node.slot(field), field);
    }
  }

  void print_value(std::string_view label, const char* slot, const FieldDef& element) {
    if (element.kind == Kind::Message) {
      return print_block(label, [&] { print_fields(node_at(slot), *element.message); });
    }
    begin_line(label, ": ");
    if (element.storage == Kind::String) {
      append_quoted(out_, text_at(slot), element.kind);
    } else {
      out_ += scalar_text(load_bits(slot, element.width), element);
    }
    out_ += '\n';
  }

  /// Prints an Any as its payload and returns true, if that text reads back as the same bytes under
  /// the default limits. Redacted output need not read back.
  bool print_expanded_any(const Node& node, const MessageDef& type) {
    const std::string_view url = node.text(any_url_field(type));
    if (!is_plain_url(url) || find_any_type(type, url) == nullptr ||
        node.has(type.unknown_slot())) {
      return false;
    }
    Result<AnyPayload> payload = guarded([&] { return AnyPayload(node, type, depth_, open_any_); });
    const auto reads_back = [&] {
      return is_initialized(payload->node(), payload->type()) &&
             depth_ + 2 * height_of(payload->node(), payload->type()) <= Limits{}.max_depth &&
             payload->known_fields_give(node.text(any_value_field(type)));
    };
    if (!payload || (!redacts(options_) && !reads_back())) return false;
    const ScopedValue open(open_any_, &*payload);
    print_block(concat("[", url, "]"), [&] { print_fields(payload->node(), payload->type()); });
    return true;
  }

  void print_unknown(std::string_view bytes) {
    while (const auto field = take_raw_field(bytes)) {
      const std::string label = concat(field->number);
      const std::string_view contents = field->contents;
      const bool nests = field->wire_type == WireType::Group ||
                         (!contents.empty() && depth_ < Limits{}.max_depth &&
                          well_formed_size(contents, Limits{}.max_depth) == contents.size());
      if (nests) {
        print_block(label, [&] { print_unknown(contents); });
        continue;
      }
      begin_line(label, ": ");
      if (field->wire_type == WireType::LengthDelimited) {
        append_quoted(out_, contents, Kind::Bytes);
      } else if (field->wire_type == WireType::Varint) {
        append_part(out_, field->integer);
      } else {
        out_.append("0x") += to_hex(field->integer, field->wire_type == WireType::Fixed32 ? 8 : 16);
      }
      out_ += '\n';
    }
  }

  std::string& out_;
  const TextWriteOptions& options_;
  std::size_t depth_ = 0;
  const AnyPayload* open_any_ = nullptr;
};

}  // namespace

Result<void> append_text(std::string& out, MessageArg message, const TextWriteOptions& options) {
  return append_or_restore(out, [&] {
    Access::type(message).require_protobuf("protobuf text");
    if (!options.allow_partial && !redacts(options)) {
      check_required(Access::node(message), Access::type(message));
    }
    with_redaction(message, options, nullptr, [&](MessageView shown, DecodedValues* /*none*/) {
      TextPrinter(out, options).print_fields(Access::node(shown), Access::type(shown));
    });
  });
}

Result<std::string> to_text(MessageArg message, const TextWriteOptions& options) {
  return write_new([&](std::string& out) { return append_text(out, message, options); });
}

}  // namespace anymsg
