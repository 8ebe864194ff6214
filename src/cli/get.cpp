#include "commands.hpp"
#include "output.hpp"
#include "report.hpp"

namespace anymsg::cli {
namespace {

QueryOptions options_of(const GetCommand& command, std::size_t path_count) {
  const bool is_csv =
      command.to == "csv" || (command.to.empty() && !command.raw_output &&
                              contents_of_path(command.output) == FileContents(OtherContents::Csv));
  QueryLayout layout =
      is_csv || !command.to.empty() || path_count != 1 ? QueryLayout::Rows : QueryLayout::Values;
  if (command.with_path) layout = QueryLayout::Labelled;
  if (command.raw_output) layout = QueryLayout::Raw;
  return {.layout = layout,
          .csv = is_csv,
          .json = command.json,
          .guards_formulas = !command.no_csv_guard};
}

bool is_recording(const std::string& argument) {
  const std::optional<Format> format = Format::of_path(argument);
  return format && format->base() == BaseFormat::Mcap && source_of(argument).expand().has_value();
}

}  // namespace

ExitStatus run(const GetCommand& command) {
  ScanOptions reading = command.scan_options();
  for (const std::string& path : command.paths) {
    if (!Format::of_path(path)) reading.uses.push_back({path});
  }
  // Recordings are given at once, since the first need not have the topic that decides the type.
  std::vector<Source> sources = command.sources();
  const auto after_recordings = std::ranges::find_if_not(command.paths, is_recording);
  std::transform(command.paths.begin(), after_recordings, std::back_inserter(sources), source_of);
  Scan scan = Scan::open(sources, reading).value();
  // An argument after the first file is another file only if it is no path of the type. Any name is
  // a path of JSON without a schema, so there the file comes first.
  const bool has_any_key = scan.type().full_name() == "google.protobuf.Struct" ||
                           scan.type().full_name() == "google.protobuf.Value";
  const auto first_path =
      std::find_if(after_recordings, command.paths.end(), [&](const std::string& argument) {
        const bool is_named_as_file = Format::of_path(argument).has_value();
        const bool is_there = source_of(argument).expand().has_value();
        if (has_any_key && is_named_as_file && is_there) return false;
        return scan.query({argument}) || (!is_named_as_file && !is_there);
      });
  for (const std::string& file : std::span(after_recordings, first_path)) {
    scan.add(source_of(file)).value();
  }
  const std::vector<std::string> paths(first_path, command.paths.end());
  const QueryOptions options = options_of(command, paths.size());
  const Query query = scan.query(paths, options).value();

  Output file(command.output);
  file.expect(options.csv || command.raw_output ? TerminalStyle::Text : TerminalStyle::Json);
  const std::size_t count = scan.print(query, file.sink()).value();
  const bool may_be_empty = options.layout == QueryLayout::Rows || paths.empty() ||
                            command.input.where || command.input.limit == 0;
  if (count == 0 && !may_be_empty) {
    const std::string place =
        first_path == command.paths.begin() ? command.sources()[0].label() + ": " : "";
    throw CommandError(place + "nothing matches " + paths[0]);
  }
  const FileContents contents = options.csv ? OtherContents::Csv : json_contents(count, false);
  file.commit(command.raw_output ? std::nullopt : std::optional(contents));
  return ExitStatus::Success;
}

}  // namespace anymsg::cli
