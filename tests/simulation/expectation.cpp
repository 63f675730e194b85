#include "simulation/expectation.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace hermod::simulation {
namespace {

std::vector<std::string> only_in(const Facts& these, const Facts& not_these) {
  std::vector<std::string> facts;
  std::set_difference(these.begin(), these.end(), not_these.begin(), not_these.end(),
                      std::back_inserter(facts));
  return facts;
}

Facts about(const std::string& table, Facts facts) {
  std::erase_if(facts, [&](const std::string& fact) { return !fact.starts_with(table + " has"); });
  return facts;
}

std::vector<Model> matching(const std::vector<Model>& models, const Facts& facts) {
  std::vector<Model> found;
  for (const Model& model : models) {
    if (facts_of(model) == facts && std::count(found.begin(), found.end(), model) == 0) {
      found.push_back(model);
    }
  }
  if (found.empty()) {
    const Facts expected = facts_of(models.front());
    throw std::logic_error(fmt::format("missing: {}\nunexpected: {}",
                                       fmt::join(only_in(expected, facts), "; "),
                                       fmt::join(only_in(facts, expected), "; ")));
  }
  return found;
}

}  // namespace

void Expectation::succeeded(const Effect& effect) {
  std::for_each(models_.begin(), models_.end(), effect);
  remember();
}

void Expectation::remember() {
  if (!history_.empty()) {
    mark();
  }
}

std::size_t Expectation::mark() {
  history_.insert(history_.end(), models_.begin(), models_.end());
  return history_.size() - models_.size();
}

void Expectation::failed(const Effect& effect) {
  const std::vector<Model> unchanged = models_;
  succeeded(effect);
  models_.insert(models_.begin(), unchanged.begin(), unchanged.end());
}

void Expectation::wrote(const Batch& batch) {
  succeeded([&](Model& model) { model.apply(batch); });
  unsettled_writes_.clear();
}

void Expectation::check_running(const Facts& facts) const {
  matching(models_, facts);
}

void Expectation::check_restarted(const Facts& facts) {
  std::vector<Model> possible = models_;
  for (const Batch& batch : std::exchange(unsettled_writes_, {})) {
    for (const Model& model : models_) {
      possible.emplace_back(model).apply(batch);
    }
  }
  models_ = matching(possible, facts);
  remember();
}

void Expectation::check_adopted(const Facts& facts) {
  Model adopted;
  for (const char* name : kTableNames) {
    const auto is_as_adopted = [&](const Model& past) {
      return about(name, facts_of(past)) == about(name, facts);
    };
    const auto since = history_.begin() + static_cast<std::ptrdiff_t>(published_since_[name]);
    const auto found = std::find_if(since, history_.end(), is_as_adopted);
    if (found == history_.end()) {
      throw std::logic_error(fmt::format("{} was adopted in a state that it has not had: {}", name,
                                         fmt::join(about(name, facts), "; ")));
    }
    if (found->tables.contains(name)) {
      adopted.tables[name] = found->tables.at(name);
      adopted.tables[name].idempotency_keys.clear();
    }
  }
  *this = {};
  models_ = matching({adopted}, facts);
  mark();
}

}  // namespace hermod::simulation
