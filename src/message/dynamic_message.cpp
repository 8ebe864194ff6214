#include "message/access.hpp"
#include "message/copy.hpp"
#include "schema/layout.hpp"

namespace anymsg {
namespace {

using namespace detail;

/// What a message refers to once it has been moved from: a type without fields, and no arena.
MessageRef moved_from() {
  // Never destroyed, since messages may be moved during static destruction.
  static const auto* const pool = [] {
    auto def = std::make_shared<PoolDef>();
    def->messages.emplace_back().full_name = "(a message that was moved from)";
    lay_out(def->messages.front());
    seal(*def);
    return new std::shared_ptr<const PoolDef>(std::move(def));
  }();
  const MessageDef& type = (*pool)->messages.front();
  return {const_cast<Node*>(type.empty_node), &type, {}};
}

MessageRef root_of_new_arena(const MessageDef& type) {
  moved_from();  // Its first call allocates, which a move must not.
  Arena* const arena = Arena::create(type.node_size);
  return {arena->root(), &type, {arena, 0}};
}

}  // namespace

DynamicMessage::DynamicMessage(const MessageDef& type, std::shared_ptr<const PoolDef> pool)
    : MessageRef(root_of_new_arena(type)), pool_(std::move(pool)) {
  is_owner_ = true;
}

DynamicMessage::DynamicMessage(const MessageType& type)
    : DynamicMessage(Access::def(type), Access::pool(type)) {}

DynamicMessage::DynamicMessage(const MessageView& source)
    : DynamicMessage(*source.type_, source.type_->pool->shared_from_this()) {
  copy_into(*context_.arena->root(), *source.node_, *type_, *context_.arena);
}

DynamicMessage::DynamicMessage(const DynamicMessage& other)
    : DynamicMessage(static_cast<const MessageView&>(other)) {}

DynamicMessage::DynamicMessage(DynamicMessage&& other) noexcept : MessageRef(moved_from()) {
  is_owner_ = true;
  swap_with(other);
}

void DynamicMessage::swap_with(DynamicMessage& other) noexcept {
  std::swap(node_, other.node_);
  std::swap(type_, other.type_);
  std::swap(context_, other.context_);
  pool_.swap(other.pool_);
}

DynamicMessage& DynamicMessage::operator=(const DynamicMessage& other) {
  if (this == &other) return *this;
  if (type_ != other.type_ || context_.arena == nullptr) return *this = DynamicMessage(other);
  context_.arena->reset();
  copy_into(*context_.arena->root(), *other.node_, *type_, *context_.arena);
  return *this;
}

DynamicMessage& DynamicMessage::operator=(DynamicMessage&& other) noexcept {
  DynamicMessage taken(std::move(other));
  swap_with(taken);
  return *this;
}

DynamicMessage::~DynamicMessage() { Arena::destroy(context_.arena); }

void DynamicMessage::clear() {
  if (context_.arena != nullptr) context_.arena->reset();
}

}  // namespace anymsg
