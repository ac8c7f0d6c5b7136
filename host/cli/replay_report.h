// The three forms of a replay's report, built a runtime at a time.
#pragma once

#include "host/cli/report.h"
#include "host/replay/replay.h"
#include "host/results/junit.h"

namespace tickmesh::host::cli {

class ReplayReport {
 public:
  ReplayReport(const std::string& file, const Recording& recording, const replay::Rules& rules);

  void add(std::size_t number, const replay::RuntimeResult& result);
  Exit finish(std::optional<StagedFile>& junit_file, bool as_json);

 private:
  Json add_reads(const replay::RuntimeResult& result);
  Json add_intervals(const replay::RuntimeResult& result, const RecordedRuntime& runtime);
  void add_case(const std::string& name, const std::vector<Finding>& findings);

  const Recording& recording_;
  const replay::Rules& rules_;
  Report report_;
  std::vector<Finding> findings_;
  std::vector<JUnitCase> cases_;
  std::string group_;
  bool has_reads_ = false;
};

}  // namespace tickmesh::host::cli
