// Loads the schema that a generated C# class embeds, and works with messages of it.
#include <iostream>

#include <anymsg/anymsg.hpp>

int main() try {
  const anymsg::DescriptorPool pool =
      anymsg::PoolBuilder()
          .add_base64({"Cit0ZW5zb3JmbG93L2NvcmUvZnJhbWV3b3JrL3JlYWRlcl9iYXNlLnByb3Rv",
                       "Egp0ZW5zb3JmbG93InIKD1JlYWRlckJhc2VTdGF0ZRIUCgx3b3JrX3N0YXJ0",
                       "ZWQYASABKAMSFQoNd29ya19maW5pc2hlZBgCIAEoAxIcChRudW1fcmVjb3Jk",
                       "c19wcm9kdWNlZBgDIAEoAxIUCgxjdXJyZW50X3dvcmsYBCABKAxiBnByb3Rv", "Mw=="})
          .build()
          .value();
  const anymsg::MessageType type = pool.message_type("tensorflow.ReaderBaseState").value();

  anymsg::DynamicMessage state = anymsg::parse_binary(type, "\x10\x02\x22\x01x").value();
  anymsg::DynamicMessage update(type);
  update.set("work_started", 3);
  state.merge_from(update);
  std::cout << state << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
