// For a build without the FlatBuffers library, in which no type can get this far.
#include "flatbuffers/codec.hpp"

namespace anymsg::detail {

void encode_flatbuffer(std::string& /*out*/, const Node& /*node*/, const MessageDef& /*type*/,
                       const FlatBufferWriteOptions& /*options*/) {
  fail(ErrorCode::Unsupported, "this build of anymsg has no FlatBuffers support");
}

}  // namespace anymsg::detail
