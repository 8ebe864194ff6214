#include <anymsg/anymsg.hpp>

#include "runtime.hpp"

namespace anymsg::bench {
namespace {

class Anymsg final : public Runtime {
 public:
  explicit Anymsg(const Workload& workload) : type_(load_type(workload)), scratch_(type_) {
    for (const std::string& record : workload.records) {
      messages_.push_back(parse_binary(type_, record).value());
    }
    for (const std::string& record : workload.records) {
      twins_.push_back(parse_binary(type_, record).value());
    }
  }

  [[nodiscard]] std::string name() const override { return "anymsg"; }

  void parse(std::string_view bytes) override {
    build([&] { merge_binary(scratch_, bytes).value(); });
  }
  void parse_borrowing(std::string_view bytes) override {
    build([&] { merge_binary_borrowed(scratch_, bytes).value(); });
  }
  std::shared_ptr<void> parse_fresh(std::string_view bytes) override {
    return std::make_shared<DynamicMessage>(parse_binary(type_, bytes).value());
  }
  void parse_json(const std::string& json) override {
    build([&] { merge_json(scratch_, json).value(); });
  }

  std::string_view serialize(std::size_t record) override {
    out_.clear();
    append_binary(out_, messages_[record]).value();
    return out_;
  }
  void copy(std::size_t record) override {
    scratch_ = messages_[record];
    keep_result();
  }
  void merge(std::size_t record) override {
    build([&] {
      scratch_.merge_from(messages_[record]);
      scratch_.merge_from(messages_[record]);
    });
  }
  bool equals(std::size_t record) override { return messages_[record] == twins_[record]; }
  std::size_t hash(std::size_t record) override { return anymsg::hash(messages_[record]); }
  std::string_view to_json(std::size_t record) override {
    out_.clear();
    append_json(out_, messages_[record]).value();
    return out_;
  }
  std::string_view to_diagnostic(std::size_t record) override {
    out_.clear();
    append_diagnostic_string(out_, messages_[record]);
    return out_;
  }

 private:
  template <class Fill>
  void build(const Fill& fill) {
    scratch_.clear();
    fill();
    keep_result();
  }
  void keep_result() {
    if (keeps_result_) result_ = to_binary(scratch_).value();
  }

  MessageType type_;
  DynamicMessage scratch_;
  std::vector<DynamicMessage> messages_;
  std::vector<DynamicMessage> twins_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Runtime> make_anymsg(const Workload& workload) {
  return std::make_unique<Anymsg>(workload);
}

}  // namespace anymsg::bench
