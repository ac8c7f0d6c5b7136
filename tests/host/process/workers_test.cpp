#include "host/process/workers.h"

#include <unistd.h>

#include <csignal>

#include <gmock/gmock.h>

namespace tickmesh::host {
namespace {

using namespace std::chrono_literals;

TEST(Workers, ACrashOrAHangCostsOneJob) {
  std::array<JobEnd, 3> ends;
  const auto crash = [] { return std::to_string(std::raise(SIGKILL)); };
  const auto hang = [] { return std::to_string(pause()); };
  const auto answer = [] { return std::to_string(write(STDOUT_FILENO, "hello", 5)); };
  const std::array<Job, 3> jobs{{{crash, 60s, [&](const JobEnd& end) { ends[0] = end; }},
                                 {hang, 50ms, [&](const JobEnd& end) { ends[1] = end; }},
                                 {answer, 60s, [&](const JobEnd& end) { ends[2] = end; }}}};
  EXPECT_EQ(run_jobs(jobs, 1, [] {}), 0);
  EXPECT_THAT(ends[0].why_none, testing::HasSubstr("signal 9"));
  EXPECT_THAT(ends[1].why_none, testing::HasSubstr("time limit of 0.05 s"));
  EXPECT_EQ(ends[2].answer, "5");
  EXPECT_EQ(ends[2].output, "hello");
}

}  // namespace
}  // namespace tickmesh::host
