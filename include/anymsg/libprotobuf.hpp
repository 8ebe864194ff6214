// An opt-in bridge to libprotobuf, for descriptors that the program already has.
#pragma once

#include <unordered_set>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <anymsg/pool_builder.hpp>

namespace anymsg {

/// Adds `file` and all that it imports: `add_file(builder, MyMessage::descriptor()->file())`.
inline PoolBuilder& add_file(PoolBuilder& builder, const google::protobuf::FileDescriptor* file) {
  if (file == nullptr) throw UsageError("add_file was given a null FileDescriptor");
  std::unordered_set seen{file};
  for (std::vector pending{file}; !pending.empty();) {
    const google::protobuf::FileDescriptor& next = *pending.back();
    pending.pop_back();
    google::protobuf::FileDescriptorProto proto;
    next.CopyTo(&proto);
    builder.add_file_descriptor(proto.SerializePartialAsString(), "this program");
    for (int i = 0; i < next.dependency_count(); ++i) {
      if (seen.insert(next.dependency(i)).second) pending.push_back(next.dependency(i));
    }
  }
  return builder;
}

}  // namespace anymsg
