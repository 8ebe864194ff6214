// Adds to a TFLite model a tensor that holds its first output cast to INT32.
// usage: edit_tflite SCHEMA < MODEL > NEW_MODEL
#include <iostream>
#include <iterator>

#include <anymsg/anymsg.hpp>

namespace {

using anymsg::ListView;
using anymsg::MessageRef;

std::size_t add_cast_code(MessageRef model) {
  anymsg::ListRef codes = model.mutable_list("operator_codes");
  MessageRef code = codes.add_message();
  code.set("builtin_code", "CAST");
  code.set("deprecated_builtin_code", code.get<int>("builtin_code"));  // What older runtimes read.
  return codes.size() - 1;
}

void add_cast(MessageRef model) {
  MessageRef graph = model.mutable_list("subgraphs").mutable_message(0);
  anymsg::ListRef tensors = graph.mutable_list("tensors");
  const auto source_index = graph.get<ListView>("outputs").get<std::size_t>(0);
  const auto source = tensors.get<anymsg::MessageView>(source_index);

  MessageRef result = tensors.add_message();
  result.set("name", source.get<std::string>("name") + "/int32");
  result.set("type", "INT32");
  result.set("shape", source.get("shape"));
  graph.mutable_list("outputs").set(0, tensors.size() - 1);

  MessageRef cast = graph.mutable_list("operators").add_message();
  cast.set("opcode_index", add_cast_code(model));
  cast.mutable_list("inputs").add(source_index);
  cast.mutable_list("outputs").add(tensors.size() - 1);
  // A union is a message with a field for each of its members.
  MessageRef options = cast.mutable_message("builtin_options").mutable_message("CastOptions");
  options.set("in_data_type", source.get("type"));
  options.set("out_data_type", "INT32");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: edit_tflite SCHEMA < MODEL > NEW_MODEL");
  const anymsg::DescriptorPool pool = anymsg::PoolBuilder().add_path(argv[1]).build().value();
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  anymsg::DynamicMessage model =
      anymsg::parse_flatbuffer(pool.message_type("tflite.Model").value(), bytes).value();
  add_cast(model);
  std::cout << anymsg::to_flatbuffer(model).value();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
