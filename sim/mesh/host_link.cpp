#include "sim/mesh/host_link.h"

#include <algorithm>

#include "common/error.h"

namespace tickmesh::sim {
namespace {

const Symbol& symbol_of(const Program& program, int id, bool is_function) {
  if (id < 0 || static_cast<std::size_t>(id) >= program.symbols.size())
    throw InputError("no exported symbol has id {}", id);
  const Symbol& symbol = program.symbols[id];
  if (symbol.is_function != is_function) {
    throw InputError("'{}' is {}", symbol.name,
                     is_function ? "a variable, so it cannot be launched" : "a function, so it cannot be copied");
  }
  return symbol;
}

void check_copy(const Program& program, const Command& command) {
  const Copy& copy = command.copy;
  const bool writes = command.kind == Command::Kind::write;
  if (!copy.rect.fits_in(program.extent)) {
    throw InputError("the {} rectangle at {} is not inside the {} mesh", copy.rect.extent, copy.rect.origin,
                     program.extent);
  }
  if (command.words.size() != copy.words()) {
    throw InputError("a copy of {} elements for each of {} PEs needs {} words, but the buffer has {}", copy.elements,
                     copy.rect.extent, copy.words(), command.words.size());
  }
  if (copy.streaming) {
    const bool is_color = static_cast<unsigned>(copy.target) < color_count;
    if (!is_color || !program.stream_of(static_cast<Color>(copy.target), !writes)) {
      throw InputError("color {} is not one of the program's {} streams", copy.target,
                       writes ? "MEMCPYH2D" : "MEMCPYD2H");
    }
  } else if (const Symbol& symbol = symbol_of(program, copy.target, false); writes && symbol.immutable) {
    throw InputError("'{}' is exported as immutable, so the host cannot write to it", symbol.name);
  }
}

void check_launch(const Program& program, const Command& command) {
  const Symbol& symbol = symbol_of(program, command.function, true);
  if (command.arguments.size() != symbol.parameters.size()) {
    throw InputError("'{}' takes {} arguments, not {}", symbol.name, symbol.parameters.size(),
                     command.arguments.size());
  }
}

}  // namespace

HostLink::HostLink(const HostTiming& timing, IssuedCommands& issued, Context& context, PeArray& pes, bool stepped_lanes)
    : timing_(timing),
      issued_(issued),
      context_(context),
      pes_(pes),
      lanes_(context.fabric, context.program.extent, stepped_lanes),
      effects_(timing) {}

void HostLink::submit(Command command, Cycle sent) {
  LinkEffects::Cost cost;
  if (command.kind == Command::Kind::launch) {
    check_launch(context_.program, command);
  } else if (command.kind != Command::Kind::stop) {
    check_copy(context_.program, command);
    if (!command.words.empty()) cost = effects_.cost_of(command, channels_of(context_.program, command.copy.rect));
  }
  waiting_.push_back({std::move(command), std::max(sent + timing_.request, context_.now), cost});
}

Cycle HostLink::next_issue() const {
  if (waiting_.empty() || under_way_) return never;
  return std::max(free_from_, waiting_.front().arrives) + waiting_.front().cost.setup;
}

Cycle HostLink::step() {
  if (memcpy_) {
    lanes_.step(
        context_.now, [this](LaneWord word) { return memcpy_->arrive(word); },
        [this](LaneWord word) { memcpy_->leave(word); });
    if (memcpy_->settled()) {
      const Cycle end = memcpy_->finish_cycle();
      memcpy_.reset();
      finish(end, current()->kind == Command::Kind::read ? timing_.read_reply : timing_.reply);
      free_from_ += timing_.transfer_gap;
    }
  }
  if (next_issue() <= context_.now) issue(waiting_.front());
  return std::min(next_event(), memcpy_ ? context_.now + memcpy_->lookahead() : never);
}

void HostLink::hear_news() {
  for (const CopyNews news : context_.copy_news) memcpy_->hear_from(news);
  context_.copy_news.clear();
}

void HostLink::issue(Waiting& next) {
  Command& command = next.command;
  const Cycle now = last_issue_ = context_.now;
  under_way_ = true;
  if (command.kind == Command::Kind::stop) return;

  if (command.kind == Command::Kind::launch) {
    for (TileIndex tile = 0; tile < pes_.size(); ++tile) {
      Pe& pe = pes_[tile];
      pe.offer_launch();
      // A PE that is behind, or still in an earlier launch, finds this one when it gets to it.
      const bool is_next = pe.launches_taken() == issued_.launches.size() && !pe.holds_commands();
      if (is_next) pes_.wake_at(now + pe.command_delay(), tile);
    }
    issued_.launches.push_back({now, command.function, std::move(command.arguments)});
    finish(now, timing_.reply);
  } else if (command.words.empty()) {
    finish(now, timing_.reply);
  } else {
    issued_.copy = command.copy;
    issued_.copy_reads = command.kind == Command::Kind::read;
    issued_.copy_issued = now;
    memcpy_.emplace(command, next.cost.word_cycles, context_, pes_, lanes_);
  }
}

void HostLink::finish_stop(Cycle quiet_since) { finish(std::max(quiet_since, last_issue_), timing_.reply); }

void HostLink::finish(Cycle cycle, int reply_cycles) {
  waiting_.pop_front();
  under_way_ = false;
  free_from_ = cycle + 1;
  last_reply_ = std::max(last_reply_, cycle + reply_cycles);
  replies_.push_back(last_reply_);
}

}  // namespace tickmesh::sim
