// GTKWave's compressed format, through its own writer.
#include <fstapi.h>

#include <utility>

#include "common/error.h"
#include "common/partial_file.h"
#include "sim/trace/fst_hooks.h"
#include "sim/trace/wave_file.h"

namespace tickmesh::sim {
namespace {

class FstFile final : public WaveFile {
 public:
  explicit FstFile(const std::string& name)
      : file_(name), writer_(fstWriterCreate(file_.path().c_str(), 1), fstWriterClose) {
    if (writer_ == nullptr) cannot_write(name);
    fstWriterSetVersion(writer_.get(), "tickmesh");
    fstWriterSetDate(writer_.get(), "");  // so that equal runs give equal files
    fstWriterSetTimescaleFromString(writer_.get(), "1ns");
    // With LZ4, the writer maps a file that a full disk has cut short, and dies.
    fstWriterSetPackType(writer_.get(), FST_WR_PT_FASTLZ);
  }

  void enter_scope(const std::string& name) override {
    fstWriterSetScope(writer_.get(), FST_ST_VCD_MODULE, name.c_str(), nullptr);
  }
  void leave_scope() override { fstWriterSetUpscope(writer_.get()); }

  void declare(const std::string& name, unsigned width) override {
    fstWriterCreateVar(writer_.get(), width == text ? FST_VT_GEN_STRING : FST_VT_VCD_WIRE, FST_VD_IMPLICIT, width,
                       name.c_str(), 0);
  }

  void move_to(Cycle cycle) override { fstWriterEmitTimeChange(writer_.get(), cycle); }

  void change(std::size_t signal, unsigned width, const std::string& value) override {
    const auto handle = static_cast<fstHandle>(signal + 1);
    if (width == text) {
      fstWriterEmitVariableLengthValueChange(writer_.get(), handle, value.data(), value.size());
    } else {
      fstWriterEmitValueChange(writer_.get(), handle, value.data());
    }
  }

  // The writer reports no errors, so the test of a file is whether it opens again.
  void close() override {
    writer_.reset();
    void* const reader = std::exchange(fst_scratch_failed, false) ? nullptr : fstReaderOpen(file_.path().c_str());
    if (reader == nullptr) {
      throw InputError("cannot write {}: it is incomplete; is its disk, or /tmp, full?", file_.destination().string());
    }
    fstReaderClose(reader);
    file_.commit();
  }

 private:
  PartialFile file_;
  std::unique_ptr<void, void (*)(void*)> writer_;
};

}  // namespace

std::unique_ptr<WaveFile> make_fst_file(const std::string& file) { return std::make_unique<FstFile>(file); }

}  // namespace tickmesh::sim
