/* The chart of the bytes that are alive along a run. Its targets are node ids. */
#pragma once

#include "analysis/burin-memory.h"
#include "charts/burin-chart.h"

G_BEGIN_DECLS

BurinChart *burin_memory_chart_new(BurinMemory *memory);

G_END_DECLS
