#pragma once

#include <chrono>

namespace hermod::bench {

// Each prints its figures, and throws if the answers that it gets are wrong.
// docs/performance.md describes their methods.

void run_kafka();
void run_updates();
void run_replaced();
void run_restart();
void run_tables();
void run_idle();
void run_bulk();
void run_overload(std::chrono::seconds length);
void run_scale();
void run_busy();
void run_cold();
void run_kernels();
void run_sort();
void run_tiers();
void run_billions();

}  // namespace hermod::bench
