#include "output_file.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

#include "report.hpp"

namespace anymsg::cli {
namespace {

std::atomic<const char*> unfinished_file{nullptr};

extern "C" void remove_unfinished_file(int signal_number) {
  if (const char* const path = unfinished_file.load()) unlink(path);
  static_cast<void>(std::signal(signal_number, SIG_DFL));
  static_cast<void>(std::raise(signal_number));
}

void remove_when_interrupted(const char* path) {
  unfinished_file = path;
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    if (std::signal(signal_number, remove_unfinished_file) == SIG_IGN) {
      static_cast<void>(std::signal(signal_number, SIG_IGN));  // As under nohup.
    }
  }
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path) {
  if (path.empty() || path == "-") {
    name_ = "standard output";
    return;
  }
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    file_ = std::fopen(path.c_str(), "wb");
    check(file_ != nullptr);
    return;
  }
  check(!exists || access(path.c_str(), W_OK) == 0);
  target_ = exists ? std::filesystem::canonical(path).string() : path;  // A link stays a link.
  temporary_ = (std::filesystem::path(target_).parent_path() / ".anymsg-XXXXXX").string();
  const int descriptor = mkstemp(temporary_.data());
  check(descriptor >= 0);
  remove_when_interrupted(temporary_.c_str());
  fchmod(descriptor, exists ? existing.st_mode & 0777 : mode_of_new_files());
  file_ = fdopen(descriptor, "wb");
  check(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) static_cast<void>(std::fclose(file_));
  if (file_ == stdout) static_cast<void>(std::fflush(stdout));  // Before any error is printed.
  if (unfinished_file.exchange(nullptr) != nullptr) unlink(temporary_.c_str());
}

bool OutputFile::is_terminal() const { return isatty(fileno(file_)) == 1; }

void OutputFile::require_binary() const {
  if (!is_terminal()) return;
  throw CommandError("will not write binary data to a terminal; use -o FILE, a pipe, or --to json");
}

void OutputFile::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void OutputFile::show(std::string_view bytes) {
  write(bytes);
  if (temporary_.empty()) check(std::fflush(file_) == 0);
}

void OutputFile::commit() {
  check(std::fflush(file_) == 0);
  if (temporary_.empty()) return;
  check(fsync(fileno(file_)) == 0);
  check(std::fclose(std::exchange(file_, nullptr)) == 0);
  check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  unfinished_file = nullptr;
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write " + name_);
}

}  // namespace anymsg::cli
