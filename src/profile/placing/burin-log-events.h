/* The events of ONNX Runtime's profile that tell of time. */

#pragma once

#include "profile/placing/burin-kernel-log.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_LOG_RUN,
  BURIN_LOG_NODE,
  BURIN_LOG_DEVICE, /* a kernel on a GPU, which has the name of the node that launched it */
} BurinLogEventKind;

typedef struct _BurinLogEvent BurinLogEvent;
struct _BurinLogEvent {
  BurinLogEventKind kind;
  double start, end; /* in milliseconds */
  gint64 thread;
  const char *name, *op_type, *node_index;
  const char *json; /* where it stands in the profile */

  /* For the log to fill in: */
  BurinLogEvent *parent;
  guint depth;
  guint branch; /* of an If: a hash of the names that ran in it, which tells its branches apart */
  BurinLoggedKernel *kernel;
};

/* By time, with what encloses first. They borrow from @text and from @strings. */
GArray *burin_log_events_read(const char *text, GStringChunk *strings, GError **error);
/* Sets the provider, the runtime's number and the types. */
void burin_log_event_describe_kernel(const BurinLogEvent *event, BurinLoggedKernel *kernel);

G_END_DECLS
