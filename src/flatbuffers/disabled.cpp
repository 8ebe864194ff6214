// Takes the place of what needs the FlatBuffers library, in a build without it.
#include "flatbuffers/codec.hpp"
#include "schema/bfbs.hpp"

namespace anymsg::detail {
namespace {

constexpr std::string_view reason =
    "this build of anymsg has no FlatBuffers support; enable the Meson option flatbuffers";

}  // namespace

void load_flatbuffers(std::span<const SchemaBlob> blobs, PoolDef& /*pool*/,
                      std::vector<Error>& errors) {
  for (const SchemaBlob& blob : blobs) {
    errors.push_back(
        {.code = ErrorCode::Unsupported, .message = std::string(reason), .origin = blob.origin});
  }
}

void encode_flatbuffer(std::string& /*out*/, const Node& /*node*/, const MessageDef& /*type*/,
                       const FlatBufferWriteOptions& /*options*/) {
  fail(ErrorCode::Unsupported, reason);
}

}  // namespace anymsg::detail
