// Lets libFuzzer drive a target in Node. Each input goes to serve.js over a socket, and the counts
// of the branches that it took come back. Usage: relay [libFuzzer's flags] -- COMMAND...
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own
extern "C" void __sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end);

namespace {

constexpr int kChannel = 3;  // as in serve.js
constexpr int kPatienceMs = 20'000;

std::array<uint8_t, 8192> counters;  // as many as in serve.js
pid_t server = 0;
int channel = -1;

// libFuzzer then saves the input.
[[noreturn]] void give_up(const char* cause) {
  std::fprintf(stderr, "relay: %s\n", cause);
  kill(server, SIGKILL);
  waitpid(server, nullptr, 0);
  std::abort();
}

void receive_counters(int patience_ms) {
  for (size_t done = 0; done < counters.size();) {
    pollfd answer{channel, POLLIN};
    const int ready = poll(&answer, 1, patience_ms);
    if (ready < 0) continue;  // libFuzzer's timer
    if (ready == 0) give_up("the target did not answer in time");
    const ssize_t count = read(channel, &counters[done], counters.size() - done);
    if (count <= 0) give_up("the target failed");
    done += count;
  }
}

void send_all(const void* bytes, size_t size) {
  if (write(channel, bytes, size) != static_cast<ssize_t>(size)) give_up("the target is gone");
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  char** command = *argv;
  while (*command != nullptr && std::string_view(*command) != "--") ++command;
  *argc = static_cast<int>(command - *argv);
  std::array<int, 2> ends{};
  if (*command == nullptr || socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) std::exit(2);
  server = fork();
  if (server < 0) std::exit(2);
  if (server == 0) {
    close(ends[0]);
    dup2(ends[1], kChannel);
    execvp(command[1], command + 1);
    _exit(2);
  }
  close(ends[1]);
  channel = ends[0];
  std::signal(SIGPIPE, SIG_IGN);
  std::atexit([] {
    close(channel);
    waitpid(server, nullptr, 0);
  });
  receive_counters(-1);  // it is ready
  __sanitizer_cov_8bit_counters_init(counters.data(), counters.data() + counters.size());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto length = static_cast<uint32_t>(size);
  send_all(&length, sizeof(length));
  if (size > 0) send_all(data, size);
  receive_counters(kPatienceMs);
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
